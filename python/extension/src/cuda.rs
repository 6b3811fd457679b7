//! The driver, as a guest in a framework's process: each call leaves the thread's context as it found it, and none
//! disturbs the capture of a graph.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, LazyLock, Mutex};

use anyhow::Context;
use ptx_host::cudarc::driver::sys::{self, CUpointer_attribute, CUstreamCaptureMode};
use ptx_host::cudarc::driver::{CudaContext, DriverError, result};
use ptx_host::driver;
use ptxgen::launch::{Addresses, View};
use pyo3::prelude::*;

use crate::errors::{CudaError, InvalidValueError};
use crate::threads::lock;

// SAFETY: this loads the driver's library, as every CUDA program does.
static HAS_DRIVER: LazyLock<bool> = LazyLock::new(|| unsafe { sys::is_culib_present() });

/// Puts the thread's current context back when it is dropped.
pub struct Visit(Option<sys::CUcontext>);

impl Visit {
    pub fn begin() -> Self {
        if !*HAS_DRIVER {
            return Self(None);
        }
        let current = result::ctx::get_current().ok().flatten();
        Self(Some(current.unwrap_or(ptr::null_mut())))
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        if let Some(before) = self.0
            && let Ok(Some(now)) = result::ctx::get_current()
            && now != before
        {
            // SAFETY: the context was current a moment ago.
            let _ = unsafe { result::ctx::set_current(before) };
        }
    }
}

/// A visit that may load, allocate and copy while a stream is being captured, which the driver otherwise forbids.
pub struct Preparation {
    pub context: Arc<CudaContext>,
    mode: CUstreamCaptureMode,
    _visit: Visit,
}

impl Preparation {
    /// Makes a GPU's primary context current. That is the one which the frameworks use.
    pub fn begin(gpu: usize) -> PyResult<Self> {
        static CONTEXTS: Mutex<BTreeMap<usize, Arc<CudaContext>>> = Mutex::new(BTreeMap::new());
        let (visit, mut contexts) = (Visit::begin(), lock(&CONTEXTS));
        let context = match contexts.get(&gpu) {
            Some(context) => context.clone(),
            None => driver::context(gpu).map_err(failure)?,
        };
        contexts.insert(gpu, context.clone());
        context.bind_to_thread().map_err(cannot("use the GPU"))?;
        let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: this swaps one setting of the thread.
        let swapped = unsafe { sys::cuThreadExchangeStreamCaptureMode(&mut mode) };
        swapped.result().map_err(cannot("use the GPU"))?;
        Ok(Self {
            context,
            mode,
            _visit: visit,
        })
    }

    /// Waits for all the work on the GPU.
    pub fn wait(&self) -> PyResult<()> {
        result::ctx::synchronize().map_err(cannot("wait for the GPU"))
    }

    /// Copies bytes to the GPU, on a stream of its own, and waits for them.
    ///
    /// # Safety
    ///
    /// The memory at `address` must have room for the bytes.
    pub unsafe fn upload(&self, address: u64, bytes: &[u8]) -> PyResult<()> {
        let failed = cannot("copy to the GPU");
        let stream = result::stream::create(result::stream::StreamKind::NonBlocking);
        let stream = stream.map_err(&failed)?;
        // SAFETY: the caller vouches for the address, and the stream is this function's own.
        unsafe {
            let copied = result::memcpy_htod_async(address, bytes, stream);
            let ended = result::stream::synchronize(stream);
            (result::stream::destroy(stream).and(copied).and(ended)).map_err(failed)
        }
    }
}

impl Drop for Preparation {
    fn drop(&mut self) {
        // SAFETY: this puts back the setting that `begin` took.
        let _ = unsafe { sys::cuThreadExchangeStreamCaptureMode(&mut self.mode) };
    }
}

/// The memory of one GPU, where a kernel finds each array at its own address.
pub struct GpuMemory(pub usize);

impl Addresses for GpuMemory {
    fn of_array(&mut self, view: &View) -> anyhow::Result<u64> {
        Ok(view.address)
    }

    /// Equal maps share one copy. It is never freed, since a graph may launch with it at any later time.
    fn of_tensor_map(&mut self, map: [u8; 128]) -> anyhow::Result<u64> {
        static COPIES: Mutex<BTreeMap<(usize, [u8; 128]), u64>> = Mutex::new(BTreeMap::new());
        let mut copies = lock(&COPIES);
        if let Some(&address) = copies.get(&(self.0, map)) {
            return Ok(address);
        }
        let preparation = Preparation::begin(self.0)?;
        // SAFETY: the context is current, and the new memory has the map's size.
        let address = unsafe {
            let address = result::malloc_sync(map.len()).context("cannot allocate on the GPU")?;
            preparation.upload(address, &map)?;
            address
        };
        copies.insert((self.0, map), address);
        Ok(address)
    }
}

/// The number of the GPU that has an address.
pub fn gpu_of(address: u64) -> PyResult<usize> {
    if !*HAS_DRIVER {
        return Err(CudaError::new_err("no NVIDIA driver is installed"));
    }
    let mut ordinal = 0i32;
    if address != 0 {
        let attribute = CUpointer_attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
        let answer = ptr::from_mut(&mut ordinal).cast::<c_void>();
        // SAFETY: this attribute is an integer, and the driver does not read the address.
        let status = unsafe { sys::cuPointerGetAttribute(answer, attribute, address) };
        status.result().map_err(cannot("find the array's GPU"))?;
    }
    Ok(ordinal as usize)
}

pub fn cannot(action: &str) -> impl Fn(DriverError) -> PyErr {
    move |cause| {
        let action = action.to_owned();
        failure(ptx_host::Error::Driver { action, cause })
    }
}

pub fn failure(error: ptx_host::Error) -> PyErr {
    match error {
        ptx_host::Error::Refused(reason) => InvalidValueError::new_err(reason),
        _ => CudaError::new_err(error.to_string()),
    }
}
