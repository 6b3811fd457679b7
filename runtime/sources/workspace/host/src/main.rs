//! Runs the kernel on the first GPU, and checks its result.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg, sys};
use cudarc::nvrtc::Ptx;

const MODULE: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));
const LENGTH: usize = 100_000;
const NO_GPU: &str = "the kernels are built, but there is no GPU to run them on";

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("error: {error:#}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run() -> Result<()> {
    // SAFETY: it loads the driver's library, as every CUDA program does.
    let has_driver = unsafe { sys::is_culib_present() };
    ensure!(has_driver, "{NO_GPU}: no NVIDIA driver is installed");
    let context = CudaContext::new(0).context(NO_GPU)?;
    let gpu = context.name()?;
    let module = context.load_module(Ptx::from_src(MODULE)).with_context(|| {
        format!("the {gpu} cannot load the kernels: check TARGET in host/build.rs, and the driver's age")
    })?;
    let kernel = module.load_function("activate")?;

    let inputs: Vec<f32> = (0..LENGTH).map(|index| index as f32 / 5e3 - 10.0).collect();
    let stream = context.default_stream();
    let device_inputs = stream.clone_htod(&inputs)?;
    let mut device_outputs = stream.alloc_zeros::<f32>(LENGTH)?;
    let mut launch = stream.launch_builder(&kernel);
    launch
        .arg(&device_inputs)
        .arg(&mut device_outputs)
        .arg(&LENGTH);
    // SAFETY: the arguments are the kernel's, and both buffers have `LENGTH` elements.
    unsafe { launch.launch(LaunchConfig::for_num_elems(LENGTH as u32))? };

    for (input, output) in inputs.iter().zip(stream.clone_dtoh(&device_outputs)?) {
        let expected = 1.0 / (1.0 + (-input).exp());
        let is_near = (output - expected).abs() <= 1e-6 * expected;
        ensure!(is_near, "{input} gives {output}, and not {expected}");
    }
    println!("all {LENGTH} results from the {gpu} are right");
    Ok(())
}
