//! The native half of `ptxgen.Module`.

use std::path::PathBuf;
use std::sync::Arc;

use ptxgen::Options;
use ptxgen::eval::Lane;
use ptxgen::launch::Place;
use ptxgen::run::{LimitNames, ModuleErrors};
use ptxgen_forms::number::Type;
use ptxgen_launch::Limits;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arguments::{Reader, count};
use crate::device::Device;
use crate::errors::{Caller, ModuleError, exception, warn};
use crate::frameworks::Detail;
use crate::kernel::Kernel;
use crate::loaded::Loaded;
use crate::threads::{in_turn, lock};
use crate::{eval, lookups};

const LIMIT_NAMES: LimitNames = LimitNames {
    steps: "the module's `max_steps`",
    memory: "the module's `max_memory`",
};

#[pyclass(frozen, module = "ptxgen._native")]
pub struct Module {
    loaded: Arc<Loaded>,
    #[pyo3(get)]
    kernel_names: Vec<String>,
}

#[pymethods]
impl Module {
    /// `contents` is `None` for a module that is in the file at `path`.
    #[new]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        contents: Option<Vec<u8>>,
        max_steps: Option<Bound<'_, PyAny>>,
        max_memory: Option<Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let mut limits = Limits::default();
        if let Some(steps) = max_steps {
            limits.steps = count("max_steps", &steps)?;
        }
        if let Some(bytes) = max_memory {
            limits.memory_bytes = count("max_memory", &bytes)?;
        }
        let name = path.to_string_lossy().into_owned();
        let (ptxgen, input) = (
            lookups::entry(Options::default()),
            lookups::input((path, contents)),
        );
        let loaded = in_turn(py, || ptxgen.module(&input, limits, LIMIT_NAMES))?;
        let runner = loaded.map_err(|error| match error.cause.is::<ModuleErrors>() {
            true => exception(error),
            false => ModuleError::new_err(format!("cannot load {name}: {error}")),
        })?;
        let names = runner.kernel_names().map_err(exception)?;
        let kernel_names = names.into_iter().map(str::to_owned).collect();
        let text = runner.text().map_err(exception)?.to_owned();
        Ok(Self {
            loaded: Arc::new(Loaded::new(name, text, runner)),
            kernel_names,
        })
    }

    fn kernel(&self, py: Python<'_>, name: String) -> PyResult<Kernel> {
        let signature = py.detach(|| lock(&self.loaded.runner).signature(&name));
        Ok(Kernel::new(
            self.loaded.clone(),
            signature.map_err(exception)?,
        ))
    }

    /// If the value is the bytes of an array, `element` names its type.
    fn set(&self, name: String, value: &Bound<'_, PyAny>, element: Option<String>) -> PyResult<()> {
        let (py, element) = (value.py(), element.as_deref().and_then(Type::named));
        let value = Reader::default().argument(value, Detail::Length)?;
        py.detach(|| {
            let mut runner = lock(&self.loaded.runner);
            let variable = runner.variable(&name).map_err(exception)?;
            let bytes = variable.encode(&value, element).map_err(exception)?;
            runner.contents(&variable)[..bytes.len()].copy_from_slice(&bytes);
            self.loaded.set_on_gpus(&variable.name, &bytes)
        })
    }

    /// Gives a variable's bytes, or with `as_number` its value if it is one number.
    fn get<'py>(
        &self,
        py: Python<'py>,
        name: String,
        device: Option<Bound<'py, PyAny>>,
        as_number: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let place = match device {
            Some(device) => Device::read(&device)?.place(py)?,
            None => self.loaded.last_place(),
        };
        let (bytes, variable) = py.detach(|| {
            let mut runner = lock(&self.loaded.runner);
            let variable = runner.variable(&name).map_err(exception)?;
            let bytes = match place {
                Place::Host => runner.contents(&variable).to_vec(),
                Place::Gpu(gpu) => self.loaded.get_from_gpu(gpu, &variable.name)?,
            };
            PyResult::Ok((bytes, variable))
        })?;
        let Some(declared) = variable.number().filter(|it| as_number && it.lanes == 1) else {
            return PyBytes::new(py, &bytes).into_bound_py_any(py);
        };
        if variable.may_be_signed() && bytes.last().is_some_and(|high| high >> 7 == 1) {
            let message = format!(
                "`{name}` is read as unsigned, but compilers declare signed integers so too; give a dtype"
            );
            warn(py, &message, Caller::Package)?;
        }
        let bits = (bytes.iter()).rfold(0, |high, &low| high << 8 | u128::from(low));
        eval::lane(py, Lane::new(declared, bits), declared == Type::PREDICATE)
    }
}
