//! `eval`, on numbers and on arrays.

use std::sync::{LazyLock, Mutex};

use ptxgen::Options;
use ptxgen::eval::{
    Bits, EvalRequest, Evaluator, Holders, Lane, Matrix, Number, Output, ResultType, Value,
};
use ptxgen::run::{Array, Dtype};
use ptxgen_forms::number::{Element, Type};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyFloat, PyInt, PyString, PyTuple};

use crate::errors::{Caller, InvalidValueError, about, exception, value_of, warn, wrong_type};
use crate::frameworks::{Scalar, type_named};
use crate::lookups::entry;
use crate::threads::{in_turn, lock};

static EVALUATOR: LazyLock<Mutex<Evaluator>> =
    LazyLock::new(|| Mutex::new(entry(Options::default()).evaluator()));

/// `ptxgen._arrays.Elements`: the contents of an array.
#[derive(FromPyObject)]
struct Elements<'py> {
    element: String,
    shape: Vec<u64>,
    contents: Bound<'py, PyBytes>,
}

/// Gives a tuple of the results. With `bits`, integers are raw bits, and so are the results.
#[pyfunction]
pub fn evaluate<'py>(
    py: Python<'py>,
    spelling: String,
    values: Vec<Bound<'py, PyAny>>,
    target: Option<String>,
    bits: bool,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let request = [request(spelling, &values, target, bits)?];
    let answer = in_turn(py, || lock(&EVALUATOR).eval(&request))?;
    let evaluation = value_of(py, answer, Caller::Package)?.remove(0);
    let evaluation = evaluation.map_err(|cause| exception(cause.into()))?;
    for note in &evaluation.notes {
        warn(py, note, Caller::Package)?;
    }
    let results = evaluation.results.iter();
    results.map(|it| output(py, it, bits)).collect()
}

/// The name of an array's type, its shape and its contents.
type ResultArray<'py> = (String, Vec<u64>, Bound<'py, PyByteArray>);

#[pyfunction]
pub fn evaluate_arrays<'py>(
    py: Python<'py>,
    spelling: String,
    values: Vec<Bound<'py, PyAny>>,
    target: Option<String>,
    bits: bool,
    has_ml_dtypes: bool,
) -> PyResult<Vec<ResultArray<'py>>> {
    let request = request(spelling, &values, target, bits)?;
    let result_type = if bits {
        ResultType::Bits
    } else if has_ml_dtypes {
        ResultType::Own
    } else {
        ResultType::Standard
    };
    let answer = in_turn(py, || lock(&EVALUATOR).eval_arrays(&request, result_type))?;
    let arrays = value_of(py, answer, Caller::Package)?.into_iter();
    let parts = |it: Array| {
        (
            it.dtype.to_string(),
            it.shape,
            PyByteArray::new(py, &it.bytes),
        )
    };
    Ok(arrays.map(parts).collect())
}

fn request(
    spelling: String,
    given: &[Bound<'_, PyAny>],
    target: Option<String>,
    bits: bool,
) -> PyResult<EvalRequest> {
    let mut values = Vec::new();
    for (place, object) in (1..).zip(given) {
        let subject = format_args!("value {place}");
        values.push(value(object, bits).map_err(|error| about(object.py(), subject, error))?);
    }
    Ok(EvalRequest {
        spelling,
        values,
        target,
    })
}

fn value(object: &Bound<'_, PyAny>, bits: bool) -> PyResult<Value> {
    if let Ok(text) = object.cast::<PyString>() {
        return Ok(Value::Text(text.to_string_lossy().into_owned()));
    }
    if let Ok(tuple) = object.cast::<PyTuple>() {
        if tuple.iter().any(|it| it.is_instance_of::<PyTuple>()) {
            return matrix(tuple, bits).map(Value::Matrix);
        }
        return numbers(tuple, bits).map(Value::Numbers);
    }
    if !object.hasattr("contents")? {
        return number(object, bits).map(Value::from);
    }
    let array: Elements<'_> = object.extract()?;
    Ok(Value::Array(Array {
        dtype: Dtype::of(as_given(type_named(&array.element)?, bits)),
        shape: array.shape,
        bytes: array.contents.as_bytes().to_vec(),
    }))
}

/// With `bits`, unsigned integers stand for raw bits.
fn as_given(element: Type, bits: bool) -> Type {
    match element.element {
        Element::Unsigned if bits => Type::scalar(Element::Bits, element.lane_bits),
        _ => element,
    }
}

fn matrix(rows: &Bound<'_, PyTuple>, bits: bool) -> PyResult<Matrix> {
    let mut matrix = Matrix::default();
    for (index, row) in rows.iter().enumerate() {
        let Ok(row) = row.cast::<PyTuple>() else {
            return Err(wrong_type("a list of rows, each a list", &row));
        };
        if index > 0 && row.len() != matrix.columns {
            return Err(InvalidValueError::new_err("its rows differ in length"));
        }
        matrix.columns = row.len();
        matrix.elements.extend(numbers(row, bits)?);
    }
    Ok(matrix)
}

fn numbers(tuple: &Bound<'_, PyTuple>, bits: bool) -> PyResult<Vec<Number>> {
    tuple.iter().map(|it| number(&it, bits)).collect()
}

fn number(object: &Bound<'_, PyAny>, bits: bool) -> PyResult<Number> {
    if let Ok(float) = object.cast::<PyFloat>() {
        return Ok(Number::Float(float.value()));
    }
    if object.is_instance_of::<PyInt>() {
        return match (object.extract::<u128>(), object.extract::<i128>()) {
            (Ok(raw), _) if bits => Ok(Number::Bits(raw)),
            (_, Ok(integer)) => Ok(Number::Integer(integer)),
            _ => parsed(&object.str()?.to_string_lossy()),
        };
    }
    if let Ok(text) = object.cast::<PyString>() {
        return parsed(&text.to_string_lossy());
    }
    let Ok(scalar) = object.extract::<Scalar>() else {
        return Err(wrong_type("a number, a list, an array or a string", object));
    };
    let element = as_given(type_named(&scalar.element)?, bits);
    Ok(Number::of_bits(element, scalar.bits.into()))
}

fn parsed(text: &str) -> PyResult<Number> {
    text.parse()
        .map_err(|cause: anyhow::Error| exception(cause.into()))
}

fn output<'py>(py: Python<'py>, output: &Output, bits: bool) -> PyResult<Bound<'py, PyAny>> {
    let tuple = |holders: &[Bits]| {
        let each = holders.iter().map(|it| contents(py, it, bits));
        PyTuple::new(py, each.collect::<PyResult<Vec<_>>>()?)
    };
    match output.holders {
        Holders::Thread => contents(py, &output.registers[0], bits),
        Holders::Warp => tuple(&output.registers)?.into_bound_py_any(py),
        Holders::Matrix { columns } => {
            let rows = output.registers.chunks(columns).map(tuple);
            PyTuple::new(py, rows.collect::<PyResult<Vec<_>>>()?)?.into_bound_py_any(py)
        }
    }
}

/// One number, or a tuple of the lanes.
fn contents<'py>(py: Python<'py>, held: &Bits, bits: bool) -> PyResult<Bound<'py, PyAny>> {
    let lanes = if bits {
        held.registers.iter().copied().map(Lane::Unsigned).collect()
    } else {
        held.lanes()
    };
    let is_predicate = !bits && held.value_type == Type::PREDICATE;
    let each = lanes.into_iter().map(|it| lane(py, it, is_predicate));
    let mut objects = each.collect::<PyResult<Vec<_>>>()?;
    if objects.len() == 1 {
        return Ok(objects.remove(0));
    }
    PyTuple::new(py, objects)?.into_bound_py_any(py)
}

pub fn lane(py: Python<'_>, lane: Lane, is_predicate: bool) -> PyResult<Bound<'_, PyAny>> {
    match lane {
        Lane::Unsigned(value) if is_predicate => (value != 0).into_bound_py_any(py),
        Lane::Unsigned(value) => value.into_bound_py_any(py),
        Lane::Signed(value) => value.into_bound_py_any(py),
        Lane::Float(value) => value.into_bound_py_any(py),
    }
}
