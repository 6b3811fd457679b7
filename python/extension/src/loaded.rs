//! What a module and its kernels share: the runner, and the module's copy on each GPU.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Mutex;

use ptx_host::cudarc::driver::result;
use ptx_host::driver;
use ptxgen::launch::{self, Place};
use pyo3::prelude::*;

use crate::cuda::{self, Preparation};
use crate::errors::{Caller, CudaError, warn};
use crate::threads::lock;

/// Only a thread that is detached from Python may wait for `runner` or `gpus`, whose holders can take long.
pub struct Loaded {
    /// What diagnostics call the module.
    pub name: String,
    pub runner: Mutex<launch::Module>,
    text: String,
    gpus: Mutex<Gpus>,
    history: Mutex<History>,
}

#[derive(Default)]
struct Gpus {
    /// A module is never unloaded, since a graph may launch its kernels at any later time.
    modules: BTreeMap<usize, &'static driver::Module>,
    /// What each variable has been set to. A GPU gets these values when it loads the module.
    values: BTreeMap<String, Vec<u8>>,
}

#[derive(Default)]
struct History {
    last: Option<Place>,
    /// Whether a launch ran on the CPU only because nothing said where.
    has_assumed_host: bool,
}

impl Loaded {
    pub fn new(name: String, text: String, runner: launch::Module) -> Self {
        Self {
            name,
            runner: Mutex::new(runner),
            text,
            gpus: Mutex::default(),
            history: Mutex::default(),
        }
    }

    /// Where the last launch ran, or else the CPU.
    pub fn last_place(&self) -> Place {
        lock(&self.history).last.unwrap_or(Place::Host)
    }

    /// Notes a launch on the CPU. `is_assumed` says that nothing told where to run it.
    pub fn note_host_launch(&self, is_assumed: bool) {
        let mut history = lock(&self.history);
        history.has_assumed_host |= is_assumed && history.last.is_none();
        history.last = Some(Place::Host);
    }

    /// Notes a launch on a GPU, and warns if an earlier one was probably meant for it too.
    pub fn note_gpu_launch(&self, py: Python<'_>, gpu: usize) -> PyResult<()> {
        let now = History {
            last: Some(Place::Gpu(gpu)),
            has_assumed_host: false,
        };
        let before = mem::replace(&mut *lock(&self.history), now);
        if before.has_assumed_host {
            let message = "an earlier launch of this module had no array, and so ran on the CPU, which has its own \
                           copy of each variable; give that launch `device`";
            warn(py, message, Caller::User)?;
        }
        Ok(())
    }

    /// The module on the GPU of a preparation. The driver compiles it at the first call.
    pub fn on_gpu(&self, preparation: &Preparation) -> PyResult<&'static driver::Module> {
        let (mut gpus, context) = (lock(&self.gpus), &preparation.context);
        if let Some(module) = gpus.modules.get(&context.ordinal()) {
            return Ok(module);
        }
        let module = driver::Module::load(context, &self.text);
        let module = module.map_err(|error| CudaError::new_err(error.to_string()))?;
        for (name, bytes) in &gpus.values {
            write(preparation, &module, name, bytes)?;
        }
        let module = Box::leak(Box::new(module));
        gpus.modules.insert(context.ordinal(), module);
        Ok(module)
    }

    /// Sets the start of a variable on every GPU, once the GPU's work so far has ended.
    pub fn set_on_gpus(&self, name: &str, bytes: &[u8]) -> PyResult<()> {
        let mut gpus = lock(&self.gpus);
        let value = gpus.values.entry(name.to_owned()).or_default();
        value.resize(value.len().max(bytes.len()), 0);
        value[..bytes.len()].copy_from_slice(bytes);
        for (&gpu, module) in &gpus.modules {
            let preparation = Preparation::begin(gpu)?;
            preparation.wait()?;
            write(&preparation, module, name, bytes)?;
        }
        Ok(())
    }

    /// Reads a variable, once the GPU's work so far has ended.
    pub fn get_from_gpu(&self, gpu: usize, name: &str) -> PyResult<Vec<u8>> {
        let preparation = Preparation::begin(gpu)?;
        let found = self.on_gpu(&preparation)?.variable(name);
        let (address, size) = found.map_err(cuda::failure)?;
        preparation.wait()?;
        let mut bytes = vec![0; size];
        // SAFETY: the driver has said that the variable has so many bytes.
        let copied = unsafe { result::memcpy_dtoh_sync(&mut bytes, address) };
        copied.map_err(cuda::cannot("copy from the GPU"))?;
        Ok(bytes)
    }
}

fn write(
    preparation: &Preparation,
    module: &driver::Module,
    name: &str,
    bytes: &[u8],
) -> PyResult<()> {
    let (address, size) = module.variable(name).map_err(cuda::failure)?;
    if bytes.len() > size {
        let message = format!("the GPU gives `{name}` only {size} bytes");
        return Err(CudaError::new_err(message));
    }
    // SAFETY: the variable has room for the bytes.
    unsafe { preparation.upload(address, bytes) }
}
