//! Multiplies one tile on the tensor cores, and checks the product.

use anyhow::{Result, ensure};
use ptx::F16;
use ptx_host::Launch;
use ptxgen_examples::{device, include_kernels, random_numbers};

include_kernels!("mma-tile");

fn main() -> Result<()> {
    let device = device()?;
    let kernels = kernels::Kernels::load(&device)?;
    // Small whole numbers make the product exact.
    let [a, b] = [(1, 16), (2, 8)].map(|(seed, rows)| {
        let numbers = random_numbers(seed, rows * 16, 9.0).into_iter();
        Vec::from_iter(numbers.map(|it| F16::from_f32(it.round())))
    });
    let (a_there, b_there, c) = (
        device.upload(&a)?,
        device.upload(&b)?,
        device.zeros(16 * 8)?,
    );
    // SAFETY: the three matrices have the sizes of the tile.
    unsafe { kernels.mma_tile(Launch::grid(1), &a_there, &b_there, &c)? };

    let dot = |a: &[F16], b: &[F16]| {
        a.iter()
            .zip(b)
            .map(|(a, b)| a.to_f32() * b.to_f32())
            .sum::<f32>()
    };
    let wanted = Vec::from_iter(a.chunks(16).flat_map(|a| b.chunks(16).map(|b| dot(a, b))));
    ensure!(c.download()? == wanted, "the product is wrong");
    println!("mma-tile: the product is right");
    Ok(())
}
