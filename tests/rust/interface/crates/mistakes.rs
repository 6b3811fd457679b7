//! Each line that ends with an error's code must get that error.

use ptx_host::{Buffer, Launch};

mod generated {
    include!("../unlike.rs");
}

unsafe fn mistakes(module: &generated::Kernels, launch: fn() -> Launch, out: &mut Buffer<u64>) {
    let (floats, word): (Buffer<f32>, u32) = todo!();
    module.by_hand(launch(), out); // E0061
    module.by_hand(launch(), out, word, word); // E0061
    module.by_hand(launch(), out, 1usize); // E0308
    module.by_hand(launch(), word, out); // E0308
    module.by_hand(launch(), &mut floats, word); // E0277
    module.by_hand(launch(), &*out, word); // E0308
    module.set_weights_(&[1.0f32, 2.0]); // E0308
    module.text(launch(), "text"); // E0599
}

fn main() {}
