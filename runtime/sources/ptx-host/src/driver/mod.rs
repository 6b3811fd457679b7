//! The layer on NVIDIA's driver, under [`Device`](crate::Device). It takes raw streams and addresses, for a program whose
//! memory belongs to a framework. Each call makes its context the thread's current one.

mod function;
mod module;
mod tensor_map;

use std::sync::Arc;

use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{CudaContext, DriverError};

use crate::error::{DriverContext, Error, Result};

pub use function::{Function, Scheduling};
pub use module::Module;
pub use tensor_map::{L2Promotion, encode_tensor_map};

/// The primary context of the GPU with this number.
pub fn context(ordinal: usize) -> Result<Arc<CudaContext>> {
    // SAFETY: this loads the driver's library, as every CUDA program does.
    if !unsafe { sys::is_culib_present() } {
        return Err(Error::NoGpu("no NVIDIA driver is installed"));
    }
    match CudaContext::new(ordinal) {
        Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => {
            Err(Error::NoGpu("the driver finds no GPU"))
        }
        Err(DriverError(CUresult::CUDA_ERROR_STUB_LIBRARY)) => Err(Error::NoGpu(
            "the driver's library is only the toolkit's stub",
        )),
        context => context.to(format_args!("use GPU {ordinal}")),
    }
}
