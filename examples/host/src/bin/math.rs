//! Measures the error of each function of `ptx::math`, and times it beside CUDA C++.

use std::sync::Arc;

use anyhow::{Result, ensure};
use cudarc::driver::{CudaModule, CudaStream, PushKernelArg};
use cudarc::nvrtc::{CompileOptions, compile_ptx_with_opts};
use ptxgen_examples::{launch, load_module, race};

/// Each function, and the most ulp that its documentation allows.
const SINGLE: [(&str, u64); 16] = [
    ("sqrt", 0),
    ("rsqrt", 2),
    ("mul_add", 0),
    ("floor", 0),
    ("ceil", 0),
    ("trunc", 0),
    ("round", 0),
    ("exp", 2),
    ("exp2", 2),
    ("ln", 1),
    ("log2", 1),
    ("powf", 4),
    ("sin", 2),
    ("cos", 2),
    ("tanh", 2),
    ("erf", 2),
];
const DOUBLE: [(&str, u64); 6] = [
    ("sqrt_f64", 0),
    ("rsqrt_f64", 1),
    ("mul_add_f64", 0),
    ("floor_f64", 0),
    ("ceil_f64", 0),
    ("trunc_f64", 0),
];

const THREADS: u32 = 256;
const BATCH: u64 = 1 << 26;
/// Every `f32`, and one more batch of special values.
const ARGUMENTS: u64 = (1 << 32) + BATCH;

struct Modules {
    stream: Arc<CudaStream>,
    rust: Arc<CudaModule>,
    cuda: Arc<CudaModule>,
}

fn main() -> Result<()> {
    let (stream, rust) = load_module()?;
    let (major, minor) = stream.context().compute_capability()?;
    let options = CompileOptions {
        options: vec![format!("--gpu-architecture=compute_{major}{minor}")],
        ..CompileOptions::default()
    };
    let peers = compile_ptx_with_opts(include_str!("math.cu"), options)?;
    let cuda = stream.context().load_module(peers)?;
    println!("{}", stream.context().name()?);
    let modules = Modules { stream, rust, cuda };

    let mut wrong = Vec::new();
    for (fill, functions) in [("fill", &SINGLE[..]), ("fill_f64", &DOUBLE)] {
        for &(name, bound) in functions {
            let error = modules.worst_error(fill, name)?;
            println!("{name}: within {error} ulp");
            wrong.extend((error > bound).then_some(name));
        }
    }
    for name in SINGLE.map(|(name, _)| name).into_iter().chain(["gelu"]) {
        println!("{name}: {:.2} of CUDA's time", modules.time_ratio(name)?);
    }
    ensure!(wrong.is_empty(), "over the bound: {}", wrong.join(", "));
    Ok(())
}

impl Modules {
    fn worst_error(&self, fill: &str, name: &str) -> Result<u64> {
        let fill = self.cuda.load_function(fill)?;
        let apply = self.rust.load_function(&format!("apply_{name}"))?;
        let judge = self.cuda.load_function(&format!("judge_{name}"))?;
        let stream = &self.stream;
        let arguments = stream.alloc_zeros::<f64>(3 * BATCH as usize)?;
        let results = stream.alloc_zeros::<f64>(BATCH as usize)?;
        let worst = stream.alloc_zeros::<u64>(1)?;
        let config = launch(BATCH as u32 / THREADS, THREADS);
        for first in (0..ARGUMENTS).step_by(BATCH as usize) {
            // SAFETY: the arguments are the kernels', and the buffers have room for either type.
            unsafe {
                let mut call = stream.launch_builder(&fill);
                call.arg(&arguments).arg(&first).launch(config)?;
                let mut call = stream.launch_builder(&apply);
                call.arg(&arguments).arg(&results).launch(config)?;
                let mut call = stream.launch_builder(&judge);
                call.arg(&arguments)
                    .arg(&results)
                    .arg(&worst)
                    .launch(config)?;
            }
        }
        Ok(stream.clone_dtoh(&worst)?[0])
    }

    /// On arguments from 0.25 to about 4.
    fn time_ratio(&self, name: &str) -> Result<f64> {
        let (blocks, count, step) = (8192, 1024u32, 0.003f32);
        let digests = self
            .stream
            .alloc_zeros::<u32>((blocks * THREADS) as usize)?;
        let name = format!("repeat_{name}");
        let (ours, theirs) = (
            self.rust.load_function(&name)?,
            self.cuda.load_function(&name)?,
        );
        let run = |kernel| {
            let mut call = self.stream.launch_builder(kernel);
            call.arg(&digests).arg(&count).arg(&step);
            // SAFETY: the arguments are the kernel's.
            Ok(unsafe { call.launch(launch(blocks, THREADS)) }.map(drop)?)
        };
        let [ours, theirs] = race(&self.stream, [&|| run(&ours), &|| run(&theirs)])?;
        Ok(ours / theirs)
    }
}
