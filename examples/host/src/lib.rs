//! What the host programs share. On a GPU a program works at full size, and on the CPU at a small one.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use ptx_host::Device;

const ROUNDS: usize = 9;
const LAUNCHES: u32 = 20;

/// Declares the module `kernels`, with the functions that `ptxgen build --host` wrote for an example.
#[macro_export]
macro_rules! include_kernels {
    ($example:literal) => {
        mod kernels {
            include!(concat!(env!("KERNELS"), "/", $example, ".rs"));
        }
    };
}

/// The first GPU, or else the runner. It says which.
pub fn device() -> Result<Device> {
    let device = Device::new()?;
    println!("device: {device}");
    Ok(device)
}

/// The seeds to check a launch with. Each gives the runner another order, and a GPU ignores them.
pub fn seeds(device: &Device) -> Range<u64> {
    0..if device.is_gpu() { 1 } else { 2 }
}

/// Seeded numbers, whose magnitudes are below a limit.
pub fn random_numbers(seed: u64, count: usize, limit: f32) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    Vec::from_iter((0..count).map(|_| (2.0 * random.f32() - 1.0) * limit))
}

/// The median seconds of one launch of each. They take turns, so that none has the cooler card.
pub fn race<const N: usize>(
    device: &Device,
    runners: [&dyn Fn() -> Result<()>; N],
) -> Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        for (runner, times) in runners.iter().zip(&mut times) {
            times.push(time(device, runner)?);
        }
    }
    Ok(times.map(|mut times| {
        times.sort();
        times[ROUNDS / 2].as_secs_f64()
    }))
}

fn time(device: &Device, run: impl Fn() -> Result<()>) -> Result<Duration> {
    run()?;
    device.synchronize()?;
    let start = Instant::now();
    (0..LAUNCHES).try_for_each(|_| run())?;
    device.synchronize()?;
    Ok(start.elapsed() / LAUNCHES)
}
