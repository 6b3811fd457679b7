//! `ptxgen.Kernel`, and its launch on the runner or on a GPU.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, Mutex};
use std::{ptr, slice};

use itertools::Itertools;
use ptx_host::driver::{Function, Scheduling};
use ptxgen::launch::{Argument, HostMemory, Place, RunSettings, Signature};
use ptxgen::run::{Diagnostic, Outcome};
use ptxgen::words::{counted, printable};
use ptxgen_check::check::{Code, Severity};
use ptxgen_launch::Geometry;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arguments::{Reader, count, sizes};
use crate::cuda::{self, GpuMemory, Preparation, Visit};
use crate::device::{Device, agreed_place};
use crate::errors::{Caller, KernelError, about, exception, json, note, value_of, warn};
use crate::frameworks::{DEVICES, Detail, INPUTS};
use crate::keywords::codes;
use crate::loaded::Loaded;
use crate::threads::{lock, pool, until_signal};

/// A message lists at most so many diagnostics. The exception has them all.
const MOST_LISTED: usize = 10;

type Object<'a, 'py> = &'a Bound<'py, PyAny>;

/// A kernel of a module, as `module["name"]` gives it.
#[pyclass(frozen, module = "ptxgen")]
pub struct Kernel {
    loaded: Arc<Loaded>,
    signature: Signature,
    /// The kernel on each GPU that has launched it.
    functions: Mutex<BTreeMap<usize, Arc<Function>>>,
}

#[pymethods]
impl Kernel {
    /// Checks the arguments against the kernel's parameters, and launches it where the arrays are.
    ///
    /// With NumPy arrays or CPU tensors the kernel runs on the CPU, and a fault or a hazard raises `KernelError`.
    /// With CUDA arrays the launch is queued on their framework's current stream.
    #[pyo3(signature = (
        grid, block, *arguments, shared = None, cluster = None, device = None, stream = None, overlap = false,
        cooperative = false, seed = None, allow = None, deny = None, hazards = true, past_views = false
    ))]
    #[expect(clippy::too_many_arguments, reason = "these are Python's keywords")]
    fn launch<'py>(
        &self,
        grid: Object<'_, 'py>,
        block: Option<Object<'_, 'py>>,
        arguments: &Bound<'py, PyTuple>,
        shared: Option<Object<'_, 'py>>,
        cluster: Option<Object<'_, 'py>>,
        device: Option<Object<'_, 'py>>,
        stream: Option<Object<'_, 'py>>,
        overlap: bool,
        cooperative: bool,
        seed: Option<Object<'_, 'py>>,
        allow: Option<Object<'_, 'py>>,
        deny: Option<Object<'_, 'py>>,
        hazards: bool,
        past_views: bool,
    ) -> PyResult<()> {
        let (py, signature) = (grid.py(), &self.signature);
        let geometry = signature.geometry(
            sizes("grid", grid)?,
            block.map(|it| sizes("block", it)).transpose()?,
            cluster.map(|it| sizes("cluster", it)).transpose()?,
            shared.map(|it| count("shared", it)).transpose()?,
        );
        let mut reader = Reader::default();
        let arguments = self.read(arguments, &mut reader)?;
        let geometry = geometry.map_err(exception)?;

        let of_arrays = signature.place_of(&arguments).map_err(exception)?;
        let device = device.map(Device::read).transpose()?;
        let device = device.or(stream.map(|_| Device::AnyGpu));
        let refused = |error| about(py, signature.cannot_launch(), error);
        let agreed = agreed_place(py, of_arrays, device).map_err(refused)?;
        let Place::Gpu(gpu) = agreed.unwrap_or_else(|| self.loaded.last_place()) else {
            self.loaded.note_host_launch(agreed.is_none());
            let words = |it: Option<Object<'_, 'py>>| {
                INPUTS.call(py, "listed", (it,))?.extract::<Vec<String>>()
            };
            let settings = RunSettings {
                seed: seed.map_or(Ok(0), |it| count("seed", it))?,
                is_cooperative: cooperative,
                finds_hazards: hazards,
                past_views,
                allow: codes("allow", &words(allow)?)?,
                deny: codes("deny", &words(deny)?)?,
                stop: Arc::default(),
            };
            return self.run(py, geometry, &arguments, &settings);
        };
        let stream = match stream {
            Some(stream) => DEVICES.call(py, "stream_of", (stream,))?.extract()?,
            None => reader.stream(py, gpu).map_err(refused)?,
        };
        let scheduling = Scheduling {
            overlaps: overlap,
            is_cooperative: cooperative,
        };
        for doubt in py.detach(|| self.enqueue(gpu, stream, geometry, scheduling, &arguments))? {
            warn(py, &doubt, Caller::User)?;
        }
        self.loaded.note_gpu_launch(py, gpu)
    }

    /// The kernel's name in the module.
    #[getter]
    fn name(&self) -> &str {
        &self.signature.name
    }

    /// The name and the type of each parameter.
    #[getter]
    fn parameters(&self) -> Vec<(&str, &str)> {
        let each = self.signature.parameters.iter();
        each.map(|it| (it.name.as_str(), it.type_name())).collect()
    }

    /// The block that every launch must have, if the kernel states one.
    #[getter]
    fn block(&self) -> Option<(u32, u32, u32)> {
        self.signature.bounds.required_block.map(Into::into)
    }

    fn __repr__(&self) -> String {
        let each = self.parameters().into_iter();
        let parameters = each.map(|(name, declared)| format!("{name}: {declared}"));
        format!(
            "<ptxgen.Kernel {}({})>",
            self.name(),
            { parameters }.join(", ")
        )
    }
}

impl Kernel {
    pub fn new(loaded: Arc<Loaded>, signature: Signature) -> Self {
        Self {
            loaded,
            signature,
            functions: Mutex::default(),
        }
    }

    fn read(&self, objects: &Bound<'_, PyTuple>, reader: &mut Reader) -> PyResult<Vec<Argument>> {
        let (py, signature) = (objects.py(), &self.signature);
        signature.check_count(objects.len()).map_err(exception)?;
        let mut arguments = Vec::with_capacity(objects.len());
        for (object, parameter) in objects.iter().zip(&signature.parameters) {
            let detail = match parameter.needs_layout() {
                true => Detail::Length,
                false => Detail::Address,
            };
            match reader.argument(&object, detail) {
                Ok(argument) => arguments.push(argument),
                Err(error) => return Err(about(py, signature.cannot_pass(arguments.len()), error)),
            }
        }
        Ok(arguments)
    }

    /// Puts a launch on a stream, and returns any doubts about its arguments.
    fn enqueue(
        &self,
        gpu: usize,
        stream: usize,
        geometry: Geometry,
        scheduling: Scheduling,
        arguments: &[Argument],
    ) -> PyResult<Vec<String>> {
        let signature = &self.signature;
        let packed = signature.pack(arguments, &mut GpuMemory(gpu));
        let mut packed = packed.map_err(exception)?;
        let (start, each) = (packed.bytes.as_mut_ptr(), signature.parameters.iter());
        let each = each.map(|it| start.wrapping_add(it.range.start).cast::<c_void>());
        let mut pointers = each.collect_vec();
        let mut launch = |function: &Function| {
            // SAFETY: each parameter has its bytes. The kernel's own conditions are the caller's to keep, as in C.
            let launched =
                unsafe { function.launch(stream as _, geometry, scheduling, &mut pointers) };
            launched.map_err(cuda::failure)
        };

        let known = lock(&self.functions).get(&gpu).cloned();
        if let Some(function) = known {
            let _visit = Visit::begin();
            launch(&function)?;
        } else {
            // The first launch may also raise the stack limit, so all of it is a preparation.
            let preparation = Preparation::begin(gpu)?;
            let module = self.loaded.on_gpu(&preparation)?;
            let function =
                module.function(&signature.name, signature.bounds, signature.stack_bytes);
            let function = function.map_err(cuda::failure)?;
            launch(&function)?;
            lock(&self.functions).insert(gpu, function.into());
        }
        Ok(packed.doubts)
    }

    fn run(
        &self,
        py: Python<'_>,
        geometry: Geometry,
        arguments: &[Argument],
        settings: &RunSettings,
    ) -> PyResult<()> {
        let pool = pool()?;
        let answer = until_signal(py, &settings.stop, || {
            let runner = &mut *lock(&self.loaded.runner);
            let memory = &mut ProcessMemory;
            pool.install(|| runner.run(&self.signature, geometry, arguments, settings, memory))
        })?;
        let has_views = !settings.past_views && arguments.iter().any(Argument::has_partial_view);
        self.report(py, &value_of(py, answer, Caller::User)?, has_views)
    }

    /// `has_views` says that the kernel was kept within views of larger arrays.
    fn report(&self, py: Python<'_>, outcome: &Outcome, has_views: bool) -> PyResult<()> {
        if !outcome.output.is_empty() {
            let stdout = py.import("sys")?.getattr("stdout")?;
            stdout.call_method1("write", (&outcome.output,))?;
        }
        let line = |it: &Diagnostic| {
            let (file, line) = (printable(&self.loaded.name), it.common.position.line);
            format!(
                "{file}:{line}: {} [{}]",
                it.common.message,
                it.common.code.name()
            )
        };
        let is_error = |it: &&Diagnostic| it.common.severity == Severity::Error;
        let (errors, others): (Vec<_>, Vec<_>) = outcome.diagnostics.iter().partition(is_error);
        if errors.is_empty() {
            // A hazard that is no error is one that GPUs tolerate, and compilers' own code has many.
            let (hazards, others): (Vec<_>, Vec<_>) =
                others.into_iter().partition(|it| it.hazard.is_some());
            for hazard in hazards.into_iter().take(MOST_LISTED) {
                note(py, &line(hazard), Caller::User)?;
            }
            let mut shown = others.into_iter().take(MOST_LISTED);
            return shown.try_for_each(|it| warn(py, &line(it), Caller::User));
        }
        let listed = errors
            .iter()
            .copied()
            .take(MOST_LISTED)
            .map(line)
            .join("\n");
        let mut message = format!("`{}` failed on the runner:\n{listed}", self.name());
        if errors.len() > MOST_LISTED {
            let more = counted(errors.len() - MOST_LISTED, "more error");
            message += &format!("\nThe exception's `diagnostics` has {more}.");
        }
        if has_views && errors[0].common.code == Code::OutOfBounds {
            message += "\nIf the kernel is meant to reach past a view into the rest of its array, give `past_views=True`.";
        }
        let (diagnostics, output) = (json(&outcome.diagnostics)?, outcome.output.clone());
        Err(KernelError::new_err((message, diagnostics, output)))
    }
}

/// The memory of the arrays that a launch was given. Its caller holds them until it returns.
struct ProcessMemory;

impl HostMemory for ProcessMemory {
    fn read(&self, address: u64, into: &mut [u8]) {
        if !into.is_empty() {
            // SAFETY: the library reads only within those arrays.
            into.copy_from_slice(unsafe { slice::from_raw_parts(address as _, into.len()) });
        }
    }

    fn write(&mut self, address: u64, bytes: &[u8]) {
        // SAFETY: the library writes only within those of the arrays that are writable.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), address as _, bytes.len()) }
    }
}
