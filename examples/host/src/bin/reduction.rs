use cudarc::driver::PushKernelArg;
use ptxgen_examples::{launch, load};

const LENGTH: usize = 5_000_011;

fn main() -> anyhow::Result<()> {
    let (stream, kernel) = load("reduction")?;
    let values: Vec<u32> = (0..LENGTH).map(|_| fastrand::u32(..500)).collect();
    let (there, mut total) = (stream.clone_htod(&values)?, stream.alloc_zeros::<u32>(1)?);
    // SAFETY: the arguments are the kernel's.
    unsafe {
        stream
            .launch_builder(&kernel)
            .arg(&there)
            .arg(&LENGTH)
            .arg(&mut total)
            .launch(launch(264, 256))?
    };
    stream.context().synchronize()?;
    let (got, wanted) = (stream.clone_dtoh(&total)?[0], values.iter().sum::<u32>());
    anyhow::ensure!(got == wanted, "the total is {got}, not {wanted}");
    println!("reduction: the total is right");
    Ok(())
}
