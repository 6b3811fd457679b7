use cudarc::driver::PushKernelArg;
use ptxgen_examples::{launch, load};

const LENGTH: usize = 1_000_003;

fn main() -> anyhow::Result<()> {
    let (stream, kernel) = load("vector_add")?;
    let [a, b] = [(); 2].map(|()| (0..LENGTH).map(|_| fastrand::f32()).collect::<Vec<f32>>());
    let (a_there, b_there, mut sum) = (
        stream.clone_htod(&a)?,
        stream.clone_htod(&b)?,
        stream.alloc_zeros::<f32>(LENGTH)?,
    );
    let config = launch(LENGTH.div_ceil(256) as u32, 256);
    // SAFETY: the arguments are the kernel's.
    unsafe {
        stream
            .launch_builder(&kernel)
            .arg(&a_there)
            .arg(&b_there)
            .arg(&mut sum)
            .arg(&LENGTH)
            .launch(config)?
    };
    anyhow::ensure!(
        stream
            .clone_dtoh(&sum)?
            .into_iter()
            .eq(a.iter().zip(&b).map(|(a, b)| a + b)),
        "the sums are wrong"
    );
    println!("vector-add: all {LENGTH} sums are right");
    Ok(())
}
