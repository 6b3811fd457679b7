//! Filters a signal by weights in constant memory, and checks every output.

use anyhow::{Result, ensure};
use ptx_host::Launch;
use ptxgen_examples::{device, include_kernels, random_numbers};

include_kernels!("filter");

const LENGTH: usize = 10_003;
const TAPS: usize = 23;

fn main() -> Result<()> {
    let device = device()?;
    let kernels = kernels::Kernels::load(&device)?;
    let (weights, inputs) = (
        random_numbers(1, TAPS, 1.0),
        random_numbers(2, LENGTH + TAPS - 1, 1.0),
    );
    kernels.set_weights(&std::array::from_fn(|tap| {
        weights.get(tap).copied().unwrap_or(0.0)
    }))?;

    let (there, outputs) = (device.upload(&inputs)?, device.zeros(LENGTH)?);
    // SAFETY: there is an input for each tap of each output.
    unsafe {
        kernels.filter(
            Launch::covering(LENGTH, 256),
            &there,
            &outputs,
            LENGTH,
            TAPS,
        )?
    };

    let weighted = |window: &[f32]| {
        let pairs = window.iter().zip(&weights);
        pairs.fold(0.0, |sum, (input, &weight)| input.mul_add(weight, sum))
    };
    let wanted = Vec::from_iter(inputs.windows(TAPS).map(weighted));
    ensure!(outputs.download()? == wanted, "the outputs are wrong");
    println!("filter: all {LENGTH} outputs are right");
    Ok(())
}
