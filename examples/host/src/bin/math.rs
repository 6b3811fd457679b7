//! Measures the error of each function of `ptx::math`, and times it beside CUDA C++. It needs a GPU and NVRTC.

use std::sync::Arc;

use anyhow::{Result, ensure};
use cudarc::driver::{
    CudaModule, CudaStream, DeviceRepr, LaunchConfig, PushKernelArg, ValidAsZeroBits,
};
use cudarc::nvrtc::{CompileOptions, compile_ptx_with_opts};
use ptx_host::{Device, Launch, Memory, driver};
use ptxgen_examples::{include_kernels, race};

use kernels::Kernels;

include_kernels!("math");

type Apply<T> =
    unsafe fn(&Kernels, Launch, &dyn Memory<[T; 3]>, &dyn Memory<T>) -> ptx_host::Result<()>;
type Repeat = unsafe fn(&Kernels, Launch, &dyn Memory<u32>, u32, f32) -> ptx_host::Result<()>;

/// Each function has the most ulp that its documentation allows, and its two kernels.
const SINGLE: [(&str, u64, Apply<f32>, Repeat); 16] = [
    ("sqrt", 0, Kernels::apply_sqrt, Kernels::repeat_sqrt),
    ("rsqrt", 2, Kernels::apply_rsqrt, Kernels::repeat_rsqrt),
    (
        "mul_add",
        0,
        Kernels::apply_mul_add,
        Kernels::repeat_mul_add,
    ),
    ("floor", 0, Kernels::apply_floor, Kernels::repeat_floor),
    ("ceil", 0, Kernels::apply_ceil, Kernels::repeat_ceil),
    ("trunc", 0, Kernels::apply_trunc, Kernels::repeat_trunc),
    ("round", 0, Kernels::apply_round, Kernels::repeat_round),
    ("exp", 2, Kernels::apply_exp, Kernels::repeat_exp),
    ("exp2", 2, Kernels::apply_exp2, Kernels::repeat_exp2),
    ("ln", 1, Kernels::apply_ln, Kernels::repeat_ln),
    ("log2", 1, Kernels::apply_log2, Kernels::repeat_log2),
    ("powf", 4, Kernels::apply_powf, Kernels::repeat_powf),
    ("sin", 2, Kernels::apply_sin, Kernels::repeat_sin),
    ("cos", 2, Kernels::apply_cos, Kernels::repeat_cos),
    ("tanh", 2, Kernels::apply_tanh, Kernels::repeat_tanh),
    ("erf", 2, Kernels::apply_erf, Kernels::repeat_erf),
];
const DOUBLE: [(&str, u64, Apply<f64>); 6] = [
    ("sqrt_f64", 0, Kernels::apply_sqrt_f64),
    ("rsqrt_f64", 1, Kernels::apply_rsqrt_f64),
    ("mul_add_f64", 0, Kernels::apply_mul_add_f64),
    ("floor_f64", 0, Kernels::apply_floor_f64),
    ("ceil_f64", 0, Kernels::apply_ceil_f64),
    ("trunc_f64", 0, Kernels::apply_trunc_f64),
];

const THREADS: u32 = 256;
const BATCH: usize = 1 << 26;
/// Every `f32`, and one more batch of special values.
const ARGUMENTS: u64 = (1 << 32) + BATCH as u64;

/// Both modules work on the same stream, and on cudarc's own slices.
struct Modules {
    stream: Arc<CudaStream>,
    rust: Kernels,
    cuda: Arc<CudaModule>,
}

fn main() -> Result<()> {
    let context = driver::context(0)?;
    let (major, minor) = context.compute_capability()?;
    let options = CompileOptions {
        options: vec![format!("--gpu-architecture=compute_{major}{minor}")],
        ..CompileOptions::default()
    };
    let cuda = context.load_module(compile_ptx_with_opts(include_str!("math.cu"), options)?)?;
    let stream = context.default_stream();
    let device = Device::on_stream(stream.clone());
    println!("device: {device}");
    let rust = Kernels::load(&device)?;
    let modules = Modules { stream, rust, cuda };

    let mut errors = Vec::new();
    for (name, bound, apply, _) in SINGLE {
        errors.push((name, modules.worst_error("fill", name, apply)?, bound));
    }
    for (name, bound, apply) in DOUBLE {
        errors.push((name, modules.worst_error("fill_f64", name, apply)?, bound));
    }
    for (name, error, bound) in &errors {
        println!("{name}: within {error} ulp, and {bound} are allowed");
    }
    let timed = SINGLE.map(|(name, _, _, repeat)| (name, repeat));
    for (name, repeat) in timed
        .into_iter()
        .chain([("gelu", Kernels::repeat_gelu as Repeat)])
    {
        println!(
            "{name}: {:.2} of CUDA's time",
            modules.time_ratio(&device, name, repeat)?
        );
    }
    ensure!(
        errors.iter().all(|(_, error, bound)| error <= bound),
        "an error is over its bound"
    );
    Ok(())
}

fn config(blocks: u32) -> LaunchConfig {
    LaunchConfig {
        grid_dim: (blocks, 1, 1),
        block_dim: (THREADS, 1, 1),
        shared_mem_bytes: 0,
    }
}

impl Modules {
    fn worst_error<T: DeviceRepr + ValidAsZeroBits>(
        &self,
        fill: &str,
        name: &str,
        apply: Apply<T>,
    ) -> Result<u64> {
        let fill = self.cuda.load_function(fill)?;
        let judge = self.cuda.load_function(&format!("judge_{name}"))?;
        let (stream, blocks) = (&self.stream, BATCH as u32 / THREADS);
        let arguments = stream.alloc_zeros::<[T; 3]>(BATCH)?;
        let results = stream.alloc_zeros::<T>(BATCH)?;
        let worst = stream.alloc_zeros::<u64>(1)?;
        for first in (0..ARGUMENTS).step_by(BATCH) {
            // SAFETY: the arguments are those of the two kernels in C++, and the buffers have an element for each thread.
            unsafe {
                let mut call = stream.launch_builder(&fill);
                call.arg(&arguments).arg(&first).launch(config(blocks))?;
                apply(
                    &self.rust,
                    Launch::new(blocks, THREADS),
                    &arguments,
                    &results,
                )?;
                let mut call = stream.launch_builder(&judge);
                call.arg(&arguments)
                    .arg(&results)
                    .arg(&worst)
                    .launch(config(blocks))?;
            }
        }
        Ok(stream.clone_dtoh(&worst)?[0])
    }

    /// The arguments go from 0.25 to about 4.
    fn time_ratio(&self, device: &Device, name: &str, repeat: Repeat) -> Result<f64> {
        let (blocks, count, step) = (8192, 1024u32, 0.003f32);
        let digests = self
            .stream
            .alloc_zeros::<u32>((blocks * THREADS) as usize)?;
        let peer = self.cuda.load_function(&format!("repeat_{name}"))?;
        // SAFETY: there is a digest for each thread.
        let ours = || {
            Ok(unsafe {
                repeat(
                    &self.rust,
                    Launch::new(blocks, THREADS),
                    &digests,
                    count,
                    step,
                )
            }?)
        };
        let theirs = || {
            let mut call = self.stream.launch_builder(&peer);
            call.arg(&digests).arg(&count).arg(&step);
            // SAFETY: the arguments are the kernel's.
            Ok(unsafe { call.launch(config(blocks)) }.map(drop)?)
        };
        let [ours, theirs] = race(device, [&ours, &theirs])?;
        Ok(ours / theirs)
    }
}
