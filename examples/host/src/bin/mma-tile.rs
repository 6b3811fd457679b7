use cudarc::driver::PushKernelArg;
use half::f16;
use ptxgen_examples::{launch, load};

fn main() -> anyhow::Result<()> {
    let (stream, kernel) = load("mma_tile")?;
    // Small whole numbers make the product exact.
    let [a, b] = [16, 8].map(|rows| {
        (0..rows * 16)
            .map(|_| f32::from(fastrand::i8(-9..9)))
            .collect::<Vec<f32>>()
    });
    let upload = |values: &[f32]| {
        stream.clone_htod(
            &values
                .iter()
                .map(|&value| f16::from_f32(value).to_bits())
                .collect::<Vec<u16>>(),
        )
    };
    let (a_there, b_there, mut c) = (upload(&a)?, upload(&b)?, stream.alloc_zeros::<f32>(16 * 8)?);
    // SAFETY: the arguments are the kernel's.
    unsafe {
        stream
            .launch_builder(&kernel)
            .arg(&a_there)
            .arg(&b_there)
            .arg(&mut c)
            .launch(launch(1, 32))?
    };
    let wanted = (0..16 * 8).map(|at| {
        (0..16)
            .map(|k| a[at / 8 * 16 + k] * b[at % 8 * 16 + k])
            .sum::<f32>()
    });
    anyhow::ensure!(
        stream.clone_dtoh(&c)?.into_iter().eq(wanted),
        "the product is wrong"
    );
    println!("mma-tile: the product is right");
    Ok(())
}
