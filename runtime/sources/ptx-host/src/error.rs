//! What can go wrong.

use std::fmt;

use cudarc::driver::DriverError;
use cudarc::driver::sys::CUresult;

pub type Result<T> = std::result::Result<T, Error>;

/// Each message names the cause and the cure. `Debug` prints that message too, since `main` and tests show errors so.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// This machine has no NVIDIA driver, or no GPU.
    #[error("there is no GPU to run on: {0}")]
    NoGpu(&'static str),
    /// A module, a launch, a copy or a tensor map breaks a limit, so nothing ran.
    #[error("{0}")]
    Refused(String),
    /// The runner found a fault or a hazard. The diagnostics are those of `ptxgen run`.
    #[error("the kernel `{kernel}` failed on the runner:\n{diagnostics}")]
    Kernel { kernel: String, diagnostics: String },
    /// The runner's process could not be started, or has ended.
    #[error("{0}")]
    Runner(String),
    #[error("cannot {action}: {}", describe(*.cause))]
    Driver { action: String, cause: DriverError },
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn describe(error: DriverError) -> String {
    let words = error.error_string().unwrap_or_default().to_string_lossy();
    let cure = match error.0 {
        CUresult::CUDA_ERROR_ILLEGAL_ADDRESS
        | CUresult::CUDA_ERROR_MISALIGNED_ADDRESS
        | CUresult::CUDA_ERROR_ILLEGAL_INSTRUCTION
        | CUresult::CUDA_ERROR_INVALID_ADDRESS_SPACE
        | CUresult::CUDA_ERROR_LAUNCH_FAILED => {
            ". An earlier kernel faulted or panicked, and this process cannot use the GPU again; \
             the same launch on the CPU names the line"
        }
        CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => {
            ". Update the driver, or build the module for an earlier PTX version"
        }
        CUresult::CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE => {
            ". Give it no more blocks than the GPU holds at once; one for each of `device.multiprocessors()` always fits"
        }
        _ => "",
    };
    format!("{words} ({:?}){cure}", error.0)
}

/// Says what a call of the driver was for.
pub(crate) trait DriverContext<T> {
    /// `action` completes "cannot".
    fn to(self, action: impl fmt::Display) -> Result<T>;
}

impl<T> DriverContext<T> for std::result::Result<T, DriverError> {
    fn to(self, action: impl fmt::Display) -> Result<T> {
        self.map_err(|cause| Error::Driver {
            action: action.to_string(),
            cause,
        })
    }
}

pub(crate) fn refused_launch(kernel: &str, reason: impl fmt::Display) -> Error {
    Error::Refused(format!("cannot launch `{kernel}`: {reason}"))
}
