//! Adds two vectors, and checks every sum.

use anyhow::{Result, ensure};
use ptx_host::Launch;
use ptxgen_examples::{device, include_kernels, random_numbers};

include_kernels!("vector-add");

const LENGTH: usize = 100_003;

fn main() -> Result<()> {
    let device = device()?;
    let kernels = kernels::Kernels::load(&device)?;
    let [a, b] = [1, 2].map(|seed| random_numbers(seed, LENGTH, 1.0));
    let (a_there, b_there) = (device.upload(&a)?, device.upload(&b)?);
    let sums = device.zeros(LENGTH)?;
    let launch = Launch::covering(LENGTH, 256);
    // SAFETY: each buffer has `LENGTH` elements.
    unsafe { kernels.vector_add(launch, &a_there, &b_there, &sums, LENGTH)? };

    let wanted = Vec::from_iter(a.iter().zip(&b).map(|(a, b)| a + b));
    ensure!(sums.download()? == wanted, "the sums are wrong");
    println!("vector-add: all {LENGTH} sums are right");
    Ok(())
}
