//! Where kernels run.

use std::sync::Arc;
use std::{env, fmt};

use cudarc::driver::CudaStream;
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
use ptxgen_launch::{Limits, RUNNER_MULTIPROCESSORS};

use crate::driver;
use crate::error::{DriverContext, Error, Result};
use crate::runner::Runner;

/// A stream on a GPU, or the runner on the CPU. Its clones are the same device.
///
/// `Display` says which it is.
#[derive(Clone)]
pub struct Device(pub(crate) Backend);

#[derive(Clone)]
pub(crate) enum Backend {
    Gpu(Arc<CudaStream>),
    Runner(Arc<Runner>),
}

impl Device {
    /// The first GPU, or the runner if this machine has no GPU. A GPU that fails to start is an error.
    ///
    /// The variable `PTXGEN_DEVICE` decides instead, if it is `gpu` or `cpu`.
    pub fn new() -> Result<Self> {
        let choice = env::var_os("PTXGEN_DEVICE").unwrap_or_default();
        match &*choice.to_string_lossy() {
            "gpu" => Self::gpu(0),
            "cpu" => Self::runner(),
            "" => match Self::gpu(0) {
                Err(Error::NoGpu(_)) => Self::runner(),
                gpu => gpu,
            },
            other => Err(Error::Refused(format!(
                "PTXGEN_DEVICE is {other:?}: set it to gpu or cpu, or unset it"
            ))),
        }
    }

    /// The default stream of the GPU with this number.
    pub fn gpu(ordinal: usize) -> Result<Self> {
        Ok(Self::on_stream(driver::context(ordinal)?.default_stream()))
    }

    /// A stream that the program already has. Kernels then also take cudarc's slices and views.
    pub fn on_stream(stream: Arc<CudaStream>) -> Self {
        Self(Backend::Gpu(stream))
    }

    /// The CPU, with memory of its own. It looks for hazards in every launch.
    ///
    /// The runner is a process of the program that the variable `PTXGEN` names, or else of `ptxgen` on `PATH`.
    pub fn runner() -> Result<Self> {
        Self::runner_with(Limits::default())
    }

    /// The [runner](Self::runner), with other limits on its steps and its memory.
    pub fn runner_with(limits: Limits) -> Result<Self> {
        Ok(Self(Backend::Runner(Arc::new(Runner::start(limits)?))))
    }

    /// The stream, if this is a GPU.
    pub fn stream(&self) -> Option<&Arc<CudaStream>> {
        match &self.0 {
            Backend::Gpu(stream) => Some(stream),
            Backend::Runner(_) => None,
        }
    }

    pub fn is_gpu(&self) -> bool {
        self.stream().is_some()
    }

    /// The number of multiprocessors, for the grid of a persistent kernel. The runner has as many as an H100.
    pub fn multiprocessors(&self) -> Result<u32> {
        let Some(stream) = self.stream() else {
            return Ok(RUNNER_MULTIPROCESSORS);
        };
        let count = stream
            .context()
            .attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        Ok(count.to("count the multiprocessors")? as u32)
    }

    /// Waits for every launch so far. A kernel's fault on a GPU shows here, or at the next download.
    pub fn synchronize(&self) -> Result<()> {
        match &self.0 {
            Backend::Gpu(stream) => stream.synchronize().to("finish the launches"),
            Backend::Runner(_) => Ok(()),
        }
    }

    /// Whether a kernel on one of the two can use the memory of the other.
    pub(crate) fn shares_memory_with(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Backend::Gpu(a), Backend::Gpu(b)) => a.context().cu_ctx() == b.context().cu_ctx(),
            (Backend::Runner(a), Backend::Runner(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(stream) = self.stream() else {
            return f.write_str("CPU, through ptxgen's runner");
        };
        let (ordinal, name) = (stream.context().ordinal(), stream.context().name());
        write!(f, "GPU {ordinal}, {}", name.as_deref().unwrap_or("unnamed"))
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}
