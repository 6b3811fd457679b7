//! The library's errors as exceptions, and its notices as warnings.

use std::ffi::CString;
use std::fmt::Display;

use itertools::Itertools;
use ptxgen::Answer;
use ptxgen::miss::Miss;
use ptxgen::mistake::Mistake;
use ptxgen::run::ModuleErrors;
use ptxgen_check::check::Severity;
use pyo3::prelude::*;
use pyo3::{PyTypeInfo, import_exception};
use serde::Serialize;

import_exception!(ptxgen._errors, Error);
import_exception!(ptxgen._errors, InvalidTypeError);
import_exception!(ptxgen._errors, InvalidValueError);
import_exception!(ptxgen._errors, UnknownNameError);
import_exception!(ptxgen._errors, ModuleError);
import_exception!(ptxgen._errors, KernelError);
import_exception!(ptxgen._errors, CudaError);
import_exception!(ptxgen._errors, Notice);
import_exception!(ptxgen._errors, Note);

/// Which frame a warning names. It must be the user's.
#[derive(Clone, Copy)]
pub enum Caller {
    /// The user called the native function.
    User = 1,
    /// The user called a function of `python/ptxgen`, which called the native one.
    Package = 2,
}

pub fn exception(error: ptxgen::Error) -> PyErr {
    let (cause, message) = (&error.cause, error.to_string());
    if let Some(errors) = cause.downcast_ref::<ModuleErrors>() {
        return match json(&errors.diagnostics) {
            Ok(diagnostics) => ModuleError::new_err((message, diagnostics)),
            Err(error) => error,
        };
    }
    match cause.downcast_ref::<Mistake>() {
        Some(Mistake::WrongKind(_)) => InvalidTypeError::new_err(message),
        Some(Mistake::UnknownName(_)) => UnknownNameError::new_err(message),
        None if cause.is::<Miss>() => UnknownNameError::new_err(message),
        Some(Mistake::BadValue(_)) | None => InvalidValueError::new_err(message),
    }
}

/// An answer's value. Its notices become warnings.
pub fn value_of<T>(
    py: Python<'_>,
    answer: Result<Answer<T>, ptxgen::Error>,
    caller: Caller,
) -> PyResult<T> {
    let notices = match &answer {
        Ok(answer) => &answer.notices,
        Err(error) => &error.notices,
    };
    for notice in notices {
        match notice.severity {
            Severity::Note => note(py, &notice.message, caller)?,
            _ => warn(py, &notice.message, caller)?,
        }
    }
    answer.map(|it| it.value).map_err(exception)
}

pub fn warn(py: Python<'_>, message: &str, caller: Caller) -> PyResult<()> {
    warn_as::<Notice>(py, message, caller)
}

/// Gives a warning that is hidden by default.
pub fn note(py: Python<'_>, message: &str, caller: Caller) -> PyResult<()> {
    warn_as::<Note>(py, message, caller)
}

fn warn_as<Class: PyTypeInfo>(py: Python<'_>, message: &str, caller: Caller) -> PyResult<()> {
    let message = CString::new(message.split('\0').join("\\0"))?;
    PyErr::warn(py, &py.get_type::<Class>(), &message, caller as i32)
}

/// Puts `subject` before the message of one of ptxgen's exceptions.
pub fn about(py: Python<'_>, subject: impl Display, error: PyErr) -> PyErr {
    if !error.is_instance_of::<Error>(py) {
        return error;
    }
    let message = format!("{subject}: {}", error.value(py));
    PyErr::from_type(error.get_type(py), message)
}

/// The error for an object whose type is wrong. `needed` has its article.
pub fn wrong_type(needed: &str, given: &Bound<'_, PyAny>) -> PyErr {
    match given.get_type().name() {
        Ok(name) => InvalidTypeError::new_err(format!("it must be {needed}, and not `{name}`")),
        Err(error) => error,
    }
}

/// What `--format json` prints. The package makes its records of that.
pub fn json(value: &impl Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|error| Error::new_err(error.to_string()))
}
