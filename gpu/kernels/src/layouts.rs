//! Kernels that use `ptx::layout` and the descriptor's builder.

use ptx::Shared;
use ptx::kernel::{MatrixDescriptor, Swizzle};

/// A kernel that copies between a row-major matrix and the elements of each thread, which follow it in `memory`.
/// `error` is 1 to exchange neighbouring columns, which a run must catch.
macro_rules! mover {
    ($layout:ident $($selector:ident)?) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "ptx-kernel" fn $layout(memory: *mut u64, to_matrix: u32, _selected: u32, error: u32) {
            use ptx::layout::$layout::*;
            let thread = ptx::sreg::tid_x();
            let first = (MATRICES * ROWS * COLUMNS) as usize + thread as usize * ELEMENTS;
            for index in 0..ELEMENTS {
                $(if $selector(thread, index) != _selected { continue; })?
                let line = matrix(thread, index) * ROWS + row(thread, index);
                let place = (line * COLUMNS + (column(thread, index) ^ error)) as usize;
                let (from, to) = if to_matrix == 1 { (first + index, place) } else { (place, first + index) };
                unsafe { *memory.add(to) = *memory.add(from) };
            }
        }
    };
}
pub(crate) use mover;

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn describe(
    out: *mut u64,
    start: u32,
    leading: u32,
    stride: u32,
    swizzle: u32,
) {
    let swizzle = match swizzle {
        32 => Swizzle::Bytes32,
        64 => Swizzle::Bytes64,
        128 => Swizzle::Bytes128,
        _ => Swizzle::None,
    };
    let descriptor = MatrixDescriptor::new(Shared::<u8>::from_bits(start)).swizzle(swizzle);
    unsafe { *out = descriptor.leading(leading).stride(stride).wgmma() };
}
