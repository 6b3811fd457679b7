//! Runs a microbenchmark, and reads its clocks.

use anyhow::{Context, Result};

use crate::argument::Argument;
use crate::device::{Device, Image, Launch, Number};
use ptxgen_gpu_bundle::{Benchmark, KernelPath, Outcome};

/// The median of so many launches counts.
const LAUNCHES: usize = 9;

pub(crate) fn measure(
    kernel: &KernelPath,
    benchmark: &Benchmark,
    device: &mut dyn Device,
) -> Result<Outcome> {
    let surface = Image {
        size: [32, 32, 0],
        layered: false,
        cube: false,
        number: Number::Unsigned,
        channels: 1,
        channel_bytes: 4,
        surface: true,
        linear: false,
    };
    let texture = Image {
        surface: false,
        number: Number::Float,
        channels: 4,
        ..surface
    };
    let texture = device.image(
        texture,
        &[vec![0; texture.bytes(0)], vec![0; texture.bytes(1)]],
    )?;
    let surface = device.image(surface, &[vec![0; surface.bytes(0)]])?;
    let arguments = [
        Argument::of(&texture),
        Argument::of(&surface),
        Argument::of(&Benchmark::ROUNDS),
    ];
    let launch = Launch {
        threads: benchmark.threads,
        arguments: &arguments,
        ..Launch::ONE_THREAD
    };

    let mut times = Vec::new();
    for _ in 0..LAUNCHES {
        let mut buffer = vec![[0u64; 2]; benchmark.buffer_bytes / 16];
        device.launch_plain(kernel, &launch, bytemuck::cast_slice_mut(&mut buffer))?;
        let [first, second] = [0, 1]
            .map(|place| span(&buffer[place * benchmark.clock_bytes / 16..][..benchmark.threads]));
        times.push(
            second
                .checked_sub(first)
                .context("its second loop took less time than its first")?,
        );
    }
    times.sort_unstable();
    Ok(Outcome::Timed(times[LAUNCHES / 2]))
}

/// The cycles from the earliest start to the latest end. A warp that waits its turn reads its own start late.
fn span(clocks: &[[u64; 2]]) -> u64 {
    let start = clocks.iter().map(|[start, _]| *start).min().unwrap_or(0);
    clocks
        .iter()
        .map(|[_, end]| end.saturating_sub(start))
        .max()
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warp_that_starts_late_does_not_shorten_the_time() {
        assert_eq!(span(&[[100, 600], [590, 1100]]), 1000);
    }
}
