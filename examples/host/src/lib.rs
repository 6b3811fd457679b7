//! What the host programs share. Each takes the path of its kernels' module.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cudarc::driver::{CudaContext, CudaFunction, CudaModule, CudaStream, LaunchConfig, sys};
use cudarc::nvrtc::Ptx;

const ROUNDS: usize = 9;
const LAUNCHES: u32 = 20;

/// A stream on the first GPU, and the module that the first argument names.
pub fn load_module() -> Result<(Arc<CudaStream>, Arc<CudaModule>)> {
    let path = std::env::args()
        .nth(1)
        .context("name the module that `ptxgen build` wrote; examples/run does both")?;
    // SAFETY: it loads the driver's library, as every CUDA program does.
    ensure!(
        unsafe { sys::is_culib_present() },
        "there is no NVIDIA driver here"
    );
    let context = CudaContext::new(0).context("cannot use the first GPU")?;
    let module = context
        .load_module(Ptx::from_file(&path))
        .with_context(|| format!("cannot load {path} on this GPU"))?;
    Ok((context.default_stream(), module))
}

/// Loads a module that has one kernel.
pub fn load(kernel: &str) -> Result<(Arc<CudaStream>, CudaFunction)> {
    let (stream, module) = load_module()?;
    Ok((stream, module.load_function(kernel)?))
}

pub fn launch(blocks: u32, threads: u32) -> LaunchConfig {
    LaunchConfig {
        grid_dim: (blocks, 1, 1),
        block_dim: (threads, 1, 1),
        shared_mem_bytes: 0,
    }
}

/// The median seconds of one launch of each. They take turns, so that none has the cooler card.
pub fn race<const N: usize>(
    stream: &CudaStream,
    runners: [&dyn Fn() -> Result<()>; N],
) -> Result<[f64; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        for (runner, times) in runners.iter().zip(&mut times) {
            times.push(time(stream, runner)?);
        }
    }
    Ok(times.map(|mut times| {
        times.sort();
        times[ROUNDS / 2].as_secs_f64()
    }))
}

fn time(stream: &CudaStream, run: impl Fn() -> Result<()>) -> Result<Duration> {
    run()?;
    stream.synchronize()?;
    let start = Instant::now();
    (0..LAUNCHES).try_for_each(|_| run())?;
    stream.synchronize()?;
    Ok(start.elapsed() / LAUNCHES)
}
