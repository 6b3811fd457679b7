//! Adds up many numbers, and checks the total.

use anyhow::{Result, ensure};
use ptx_host::Launch;
use ptxgen_examples::{device, include_kernels, seeds};

include_kernels!("reduction");

fn main() -> Result<()> {
    let device = device()?;
    let kernels = kernels::Kernels::load(&device)?;
    let (length, blocks) = if device.is_gpu() {
        (5_000_011, 264)
    } else {
        (5011, 3)
    };
    let mut random = fastrand::Rng::with_seed(1);
    let values = Vec::from_iter((0..length).map(|_| random.u32(..500)));
    let there = device.upload(&values)?;
    for seed in seeds(&device) {
        let total = device.zeros(1)?;
        // SAFETY: there are `length` values, and one total.
        unsafe { kernels.reduction(Launch::grid(blocks).seed(seed), &there, length, &total)? };
        let (got, wanted) = (total.download()?[0], values.iter().sum::<u32>());
        ensure!(got == wanted, "the total is {got}, not {wanted}");
    }
    println!("reduction: the total is right");
    Ok(())
}
