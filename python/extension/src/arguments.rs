//! Reads Python's objects as a launch's arguments.

use ptxgen::launch::{Argument, Place, View, ViewLayout};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyInt, PyList, PyTuple};

use crate::cuda;
use crate::errors::{InvalidValueError, about, wrong_type};
use crate::frameworks::{ARRAYS, Array, DEVICES, Detail, Scalar, Struct, Torch, type_named};
use crate::map_class::TensorMap;

/// Fields may be nested so deeply. The limit stops a list that holds itself.
const MOST_DEPTH: usize = 32;

/// The handle of the legacy default stream, which a null handle also means.
const LEGACY_STREAM: usize = 1;

/// Remembers which streams the arrays belong to.
#[derive(Default)]
pub struct Reader {
    has_torch_tensor: bool,
    streams: Vec<usize>,
    depth: usize,
}

impl Reader {
    pub fn argument(&mut self, object: &Bound<'_, PyAny>, detail: Detail) -> PyResult<Argument> {
        if object.is_instance_of::<PyInt>() {
            return integer(object).map(Argument::Integer);
        }
        if let Ok(float) = object.cast_exact::<PyFloat>() {
            return Ok(Argument::Float(float.value()));
        }
        if object.is_none() {
            return Ok(Argument::Null);
        }
        if let Ok(map) = object.cast_exact::<TensorMap>() {
            return self.tensor_map(object.py(), map.get());
        }
        if let Some(torch) = Torch::known(object.py())
            && let Ok(Some(view)) = torch.view(object, detail)
        {
            self.has_torch_tensor = true;
            return Ok(Argument::Array(view));
        }
        if let Ok(bytes) = object.cast_exact::<PyBytes>() {
            return Ok(Argument::Bytes(bytes.as_bytes().to_vec()));
        }
        if object.is_instance_of::<PyTuple>()
            || object.is_instance_of::<PyList>()
            || object.is_instance_of::<PyDict>()
        {
            return self.fields(object);
        }
        self.described(object, detail)
    }

    /// Reads an object that must be an array.
    pub fn view(&mut self, object: &Bound<'_, PyAny>, detail: Detail) -> PyResult<View> {
        match self.argument(object, detail)? {
            Argument::Array(view) => Ok(view),
            _ => Err(wrong_type("an array or a tensor", object)),
        }
    }

    fn tensor_map(&mut self, py: Python<'_>, map: &TensorMap) -> PyResult<Argument> {
        // An array on the host is always read in full. The runner copies it, so it must still have all its memory.
        let is_copied = map.view.place == Place::Host;
        let view = self.view(map.tensor.bind(py), Detail::Address)?;
        if view.address != map.view.address || is_copied && view.layout != map.view.layout {
            let message = "its tensor has moved or been resized since it was made; make a new map";
            return Err(InvalidValueError::new_err(message));
        }
        Ok(Argument::TensorMap(map.map.clone(), view))
    }

    fn fields(&mut self, object: &Bound<'_, PyAny>) -> PyResult<Argument> {
        if self.depth == MOST_DEPTH {
            let message = format!("its fields are nested more than {MOST_DEPTH} deep");
            return Err(InvalidValueError::new_err(message));
        }
        self.depth += 1;
        let fields = if let Ok(dict) = object.cast::<PyDict>() {
            let mut named = Vec::new();
            for (name, value) in dict.copy()? {
                named.push((
                    name.str()?.to_string(),
                    self.argument(&value, Detail::Length)?,
                ));
            }
            Argument::NamedFields(named)
        } else {
            let each = object
                .try_iter()?
                .map(|it| self.argument(&it?, Detail::Length));
            Argument::Fields(each.collect::<PyResult<_>>()?)
        };
        self.depth -= 1;
        Ok(fields)
    }

    /// Has the package's Python say what the object is.
    fn described(&mut self, object: &Bound<'_, PyAny>, detail: Detail) -> PyResult<Argument> {
        let py = object.py();
        let described = ARRAYS.call(py, "describe", (object,))?;
        if described.hasattr(intern!(py, "strides"))? {
            self.array(py, described.extract()?).map(Argument::Array)
        } else if described.hasattr(intern!(py, "address"))? {
            Ok(Argument::Address(described.getattr("address")?.extract()?))
        } else if described.hasattr(intern!(py, "bits"))? {
            let Scalar { element, bits } = described.extract()?;
            Ok(Argument::Typed(type_named(&element)?, bits))
        } else if described.hasattr(intern!(py, "fields"))? {
            let Struct { contents, fields } = described.extract()?;
            let fields = fields.into_iter().map(Into::into).collect();
            Ok(Argument::Record(contents, fields))
        } else {
            self.argument(&described, detail)
        }
    }

    fn array(&mut self, py: Python<'_>, array: Array) -> PyResult<View> {
        let place = match array.gpu {
            _ if !array.is_cuda => Place::Host,
            Some(gpu) => Place::Gpu(gpu),
            None => Place::Gpu(cuda::gpu_of(array.address)?),
        };
        if array.is_cuda {
            Torch::learn(py)?;
            self.streams.extend(array.stream);
        }
        let (shape, strides) = (array.shape, array.strides);
        Ok(View {
            place,
            address: array.address,
            allocation: array.allocation.0..array.allocation.1,
            element: array.element.as_deref().map(type_named).transpose()?,
            item_bytes: array.item_bytes,
            is_writable: array.is_writable,
            layout: Some(ViewLayout { shape, strides }),
        })
    }

    /// The stream that the arrays' frameworks are using on a GPU.
    pub fn stream(&self, py: Python<'_>, gpu: usize) -> PyResult<usize> {
        let of_torch = match Torch::known(py) {
            Some(torch) if self.has_torch_tensor => Some(torch.current_stream(py, gpu)?),
            _ => None,
        };
        let Some(first) = of_torch.or(self.streams.first().copied()) else {
            return DEVICES.call(py, "current_stream", (gpu,))?.extract();
        };
        let is_first = |it: &usize| *it.max(&LEGACY_STREAM) == first.max(LEGACY_STREAM);
        if self.streams.iter().all(is_first) {
            return Ok(first);
        }
        let message =
            "the arrays' frameworks are on different streams; say which one with `stream`";
        Err(InvalidValueError::new_err(message))
    }
}

fn integer(object: &Bound<'_, PyAny>) -> PyResult<i128> {
    if let Ok(small) = object.extract::<i64>() {
        return Ok(small.into());
    }
    let too_large = |_| InvalidValueError::new_err("the integer has more than 127 bits");
    object.extract().map_err(too_large)
}

/// Reads a count, such as a number of bytes.
pub fn count<T: TryFrom<i128>>(keyword: &str, object: &Bound<'_, PyAny>) -> PyResult<T> {
    let small = object.extract::<i64>().map(i128::from);
    let read = match small.or_else(|_| object.extract::<i128>()) {
        Ok(number) => T::try_from(number)
            .map_err(|_| InvalidValueError::new_err(format!("{number} is out of range"))),
        Err(_) => Err(wrong_type("an integer", object)),
    };
    read.map_err(|error| about(object.py(), format_args!("`{keyword}`"), error))
}

/// Reads one count, or a list of them.
pub fn counts<T: TryFrom<i128>>(keyword: &str, object: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    if object.is_instance_of::<PyTuple>() || object.is_instance_of::<PyList>() {
        object.try_iter()?.map(|it| count(keyword, &it?)).collect()
    } else {
        Ok(vec![count(keyword, object)?])
    }
}

/// Reads the sizes of a grid, a block or a cluster, in x, y and z.
pub fn sizes(keyword: &str, object: &Bound<'_, PyAny>) -> PyResult<[u32; 3]> {
    let tuple = match object.cast::<PyTuple>() {
        Ok(tuple) => tuple,
        Err(_) => match object.cast::<PyList>() {
            Ok(list) => &list.to_tuple(),
            Err(_) => return Ok([count(keyword, object)?, 1, 1]),
        },
    };
    if !(1..=3).contains(&tuple.len()) {
        let message = format!(
            "`{keyword}` has one to three sizes, and not {}",
            tuple.len()
        );
        return Err(InvalidValueError::new_err(message));
    }
    let mut sizes = [1; 3];
    for (size, given) in sizes.iter_mut().zip(tuple) {
        *size = count(keyword, &given)?;
    }
    Ok(sizes)
}
