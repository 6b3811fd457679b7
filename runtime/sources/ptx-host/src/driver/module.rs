//! A module on a GPU.

use std::ffi::{CStr, CString, c_void};
use std::ptr;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUjit_option, CUresult};
use cudarc::driver::{CudaContext, result};

use crate::error::{DriverContext, Error, Result};

const LOG_BYTES: usize = 4096;

/// A loaded module. It is unloaded when its last clone and its last function are dropped.
#[derive(Clone)]
pub struct Module(Arc<Handle>);

struct Handle {
    context: Arc<CudaContext>,
    module: sys::CUmodule,
}

// SAFETY: the driver lets any thread use a module, once its context is current.
unsafe impl Send for Handle {}
unsafe impl Sync for Handle {}

impl Module {
    /// Has the driver compile and load PTX.
    pub fn load(context: &Arc<CudaContext>, ptx: &str) -> Result<Self> {
        let text = c_string(ptx, "the module")?;
        let action = "load the module";
        context.bind_to_thread().to(action)?;
        let (mut module, mut log) = (ptr::null_mut(), [0u8; LOG_BYTES]);
        let mut options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
        ];
        let mut values: [*mut c_void; 2] = [log.as_mut_ptr().cast(), (LOG_BYTES - 1) as _];
        // SAFETY: the text ends in a NUL, and each option has its value.
        let status = unsafe {
            sys::cuModuleLoadDataEx(
                &mut module,
                text.as_ptr().cast(),
                2,
                options.as_mut_ptr(),
                values.as_mut_ptr(),
            )
        };
        if let CUresult::CUDA_ERROR_INVALID_PTX | CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU = status {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default();
            let (major, minor) = context.compute_capability().to(action)?;
            return Err(Error::Refused(format!(
                "the driver cannot compile the module for the {}, which is sm_{major}{minor}; \
                 check the module's target:\n{}",
                context.name().to(action)?,
                log.to_string_lossy().trim_end()
            )));
        }
        status.result().to(action)?;
        let context = context.clone();
        Ok(Self(Arc::new(Handle { context, module })))
    }

    pub fn context(&self) -> &Arc<CudaContext> {
        &self.0.context
    }

    /// The address and the size of a `.global` or `.const` variable.
    pub fn variable(&self, name: &str) -> Result<(u64, usize)> {
        let (symbol, action) = (c_string(name, "a name")?, format!("find `{name}`"));
        self.context().bind_to_thread().to(&action)?;
        let (mut address, mut size) = (0, 0);
        // SAFETY: the module is loaded, and the name ends in a NUL.
        let status = unsafe {
            sys::cuModuleGetGlobal_v2(&mut address, &mut size, self.0.module, symbol.as_ptr())
        };
        status.result().to(action)?;
        Ok((address, size))
    }

    pub(super) fn raw_function(&self, name: &str) -> Result<sys::CUfunction> {
        let (symbol, action) = (c_string(name, "a name")?, format!("load `{name}`"));
        self.context().bind_to_thread().to(&action)?;
        // SAFETY: the module is loaded.
        unsafe { result::module::get_function(self.0.module, symbol) }.to(action)
    }
}

fn c_string(text: &str, noun: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::Refused(format!("{noun} has a NUL byte; remove it")))
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: nothing uses the module any more. The thread's current context is put back, since a value can be
        // dropped anywhere. After a kernel's fault all these calls fail, and there is nobody to tell.
        unsafe {
            if sys::cuCtxPushCurrent_v2(self.context.cu_ctx()) == CUresult::CUDA_SUCCESS {
                let _ = sys::cuModuleUnload(self.module);
                let _ = sys::cuCtxPopCurrent_v2(&mut ptr::null_mut());
            }
        }
    }
}
