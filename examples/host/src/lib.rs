//! What the host programs share. Each takes the path of its kernel's module.

use anyhow::{Context, Result, ensure};
use cudarc::driver::{CudaContext, CudaFunction, CudaStream, LaunchConfig, sys};
use cudarc::nvrtc::Ptx;
use std::sync::Arc;

/// A stream on the first GPU, and the kernel of that name from the module that the first argument names.
pub fn load(kernel: &str) -> Result<(Arc<CudaStream>, CudaFunction)> {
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
    Ok((context.default_stream(), module.load_function(kernel)?))
}

pub fn launch(blocks: u32, threads: u32) -> LaunchConfig {
    LaunchConfig {
        grid_dim: (blocks, 1, 1),
        block_dim: (threads, 1, 1),
        shared_mem_bytes: 0,
    }
}
