//! The peer of the benchmark: `cub::DeviceScan::InclusiveSum`, in a library that nvcc builds beside this program.

use std::env::consts::DLL_EXTENSION;
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cudarc::driver::CudaStream;
use cudarc::driver::sys::CUstream;
use libloading::Library;
use ptx_host::{Buffer, Device};

/// A function of `cub.cu`. With no scratch memory, it only reports the bytes that it needs.
type InclusiveSum = unsafe extern "C" fn(u64, &mut usize, u64, u64, i32, CUstream) -> i32;

pub struct Cub {
    library: Library,
    stream: Arc<CudaStream>,
}

impl Cub {
    pub fn compile(stream: &Arc<CudaStream>) -> Result<Self> {
        let source = env::current_exe()?.with_file_name("scan-cub.cu");
        let library = source.with_extension(DLL_EXTENSION);
        fs::write(&source, include_str!("cub.cu"))?;
        let mut nvcc = Command::new("nvcc");
        nvcc.args(["-O3", "-arch=native", "--shared", "-Xcompiler=-fPIC", "-o"]);
        let status = nvcc.arg(&library).arg(&source).status();
        let status = status.context("cannot run nvcc, which compiles CUB: put it on PATH")?;
        ensure!(status.success(), "nvcc cannot compile {}", source.display());
        Ok(Self {
            // SAFETY: loading it only registers its kernels with the CUDA runtime.
            library: unsafe { Library::new(library) }?,
            stream: stream.clone(),
        })
    }

    /// A call that fills `output` with the sums of `input`. `element` names `T`. Its scratch memory is allocated here.
    pub fn inclusive_sum<T>(
        &self,
        element: &str,
        input: &Buffer<T>,
        output: &Buffer<T>,
    ) -> Result<impl Fn() -> Result<()>> {
        // SAFETY: each function of the library has this type.
        let function = unsafe {
            self.library
                .get::<InclusiveSum>(format!("cub_{element}").as_bytes())
        }?;
        let length = i32::try_from(output.len().min(input.len()))?;
        let call = move |scratch: u64, mut bytes: usize| {
            let (from, to, stream) = (input.address(), output.address(), self.stream.cu_stream());
            // SAFETY: both buffers have `length` elements, and the scratch memory has that many bytes.
            let error = unsafe { function(scratch, &mut bytes, from, to, length, stream) };
            ensure!(error == 0, "CUB failed with CUDA's error {error}");
            Ok(bytes)
        };
        let scratch = Device::on_stream(self.stream.clone()).zeros::<u8>(call(0, 0)?)?;
        Ok(move || call(scratch.address(), scratch.len()).map(drop))
    }
}
