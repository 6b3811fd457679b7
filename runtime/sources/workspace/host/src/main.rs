//! Launches the kernel and checks its result, on a GPU or on the CPU.

use anyhow::{Result, ensure};
use ptx_host::{Device, Launch};
use shared::Line;

/// A typed function for each kernel, which `ptxgen build` writes.
mod generated {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

fn main() -> Result<()> {
    let (device, length) = (Device::new()?, 100_000);
    println!("device: {device}");
    check_activate(&device, length)?;
    println!("all {length} results are right");
    Ok(())
}

fn check_activate(device: &Device, length: usize) -> Result<()> {
    let kernels = generated::Kernels::load(device)?;
    let values: Vec<f32> = (0..length).map(|index| index as f32 / 5e3).collect();
    let inputs = device.upload(&values)?;
    let mut outputs = device.zeros::<f32>(length)?;
    let line = Line {
        gain: 0.5,
        bias: -5.0,
    };
    // SAFETY: both buffers have `length` elements.
    unsafe {
        kernels.activate(
            Launch::covering(length, 256),
            &inputs,
            &mut outputs,
            length,
            line,
        )?
    };

    for (input, output) in values.into_iter().zip(outputs.download()?) {
        let expected = 1.0 / (1.0 + (-line.at(input)).exp());
        let is_near = (output - expected).abs() <= 1e-6 * expected;
        ensure!(is_near, "{input} gives {output}, and not {expected}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On the runner, a race or an access out of bounds is an error even if the results are right.
    #[test]
    fn activate_is_right_and_has_no_hazard() -> Result<()> {
        let device = Device::runner()?;
        for length in [0, 1, 256, 1000] {
            check_activate(&device, length)?;
        }
        Ok(())
    }
}
