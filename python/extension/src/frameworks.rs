//! What the package's Python says of the objects of NumPy, PyTorch and the other frameworks.
//!
//! PyTorch's CUDA tensors are also read here directly, since a launch has only microseconds.

use ptxgen::launch::{Place, RecordField, View, ViewLayout};
use ptxgen_forms::number::Type;
use pyo3::call::PyCallArgs;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;

use crate::errors::InvalidTypeError;

/// `ptxgen._arrays.Scalar`: a number with a type of its own.
#[derive(FromPyObject)]
pub struct Scalar {
    pub element: String,
    pub bits: u64,
}

/// `ptxgen._arrays.Array`: where an array lies.
#[derive(FromPyObject)]
pub struct Array {
    pub address: u64,
    pub allocation: (u64, u64),
    pub element: Option<String>,
    pub item_bytes: u64,
    pub shape: Vec<u64>,
    pub strides: Vec<i64>,
    pub is_writable: bool,
    pub is_cuda: bool,
    /// The GPU's number, if the framework tells it.
    pub gpu: Option<usize>,
    /// The stream that work on the array must follow.
    pub stream: Option<usize>,
}

/// `ptxgen._arrays.Struct`: the bytes of a NumPy record or a ctypes struct, and its layout.
#[derive(FromPyObject)]
pub struct Struct {
    pub contents: Vec<u8>,
    pub fields: Vec<Field>,
}

/// A field's name, its offset, the type of its numbers, and its own fields.
#[derive(FromPyObject)]
pub struct Field(String, usize, Option<String>, Vec<Field>);

impl From<Field> for RecordField {
    fn from(Field(name, offset, element, fields): Field) -> Self {
        Self {
            name,
            offset,
            element: element.as_deref().and_then(Type::named),
            fields: fields.into_iter().map(Self::from).collect(),
        }
    }
}

pub struct Torch {
    tensor: Py<PyType>,
    /// Gives the handle of a GPU's current stream.
    current_stream: Py<PyAny>,
    /// Each dtype, with PTX's type for it and its size.
    dtypes: Vec<(Py<PyAny>, Option<Type>, u64)>,
}

/// How much of a CUDA tensor's layout is read. Each step costs a launch more time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Address,
    /// A contiguous tensor is given as a flat one.
    Length,
    Shape,
}

static TORCH: PyOnceLock<Torch> = PyOnceLock::new();

/// One of the package's Python files, which is imported when it is first called.
pub struct Helpers {
    name: &'static str,
    module: PyOnceLock<Py<PyModule>>,
}

pub static ARRAYS: Helpers = Helpers::new("ptxgen._arrays");
pub static DEVICES: Helpers = Helpers::new("ptxgen._devices");
pub static INPUTS: Helpers = Helpers::new("ptxgen._inputs");

impl Helpers {
    const fn new(name: &'static str) -> Self {
        let module = PyOnceLock::new();
        Self { name, module }
    }

    pub fn call<'py>(
        &self,
        py: Python<'py>,
        function: &str,
        arguments: impl PyCallArgs<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let import = || py.import(self.name).map(Bound::unbind);
        let module = self.module.get_or_try_init(py, import)?;
        module.bind(py).call_method1(function, arguments)
    }
}

pub fn type_named(name: &str) -> PyResult<Type> {
    Type::named(name).ok_or_else(|| InvalidTypeError::new_err(format!("PTX has no type `{name}`")))
}

impl Torch {
    /// PyTorch, once a launch has had one of its CUDA tensors.
    pub fn known(py: Python<'_>) -> Option<&'static Self> {
        TORCH.get(py)
    }

    /// Learns of PyTorch, if the process uses it on a GPU.
    pub fn learn(py: Python<'_>) -> PyResult<()> {
        type Parts = (Py<PyType>, Py<PyAny>, Vec<(Py<PyAny>, Option<String>, u64)>);
        if TORCH.get(py).is_some() {
            return Ok(());
        }
        let parts: Option<Parts> = ARRAYS.call(py, "torch_parts", ())?.extract()?;
        if let Some((tensor, current_stream, dtypes)) = parts {
            let typed = |(dtype, name, size): (_, Option<String>, _)| {
                (dtype, name.as_deref().and_then(Type::named), size)
            };
            TORCH.get_or_init(py, || Self {
                tensor,
                current_stream,
                dtypes: dtypes.into_iter().map(typed).collect(),
            });
        }
        Ok(())
    }

    pub fn current_stream(&self, py: Python<'_>, gpu: usize) -> PyResult<usize> {
        self.current_stream.bind(py).call1((gpu,))?.extract()
    }

    /// Reads a plain tensor on a GPU. Anything else gives `None` or an error, and the package's Python then reads it.
    pub fn view(&self, object: &Bound<'_, PyAny>, detail: Detail) -> PyResult<Option<View>> {
        let py = object.py();
        if !object.is_instance(self.tensor.bind(py))?
            || !object.getattr(intern!(py, "is_cuda"))?.is_truthy()?
        {
            return Ok(None);
        }
        let address: u64 = object.call_method0(intern!(py, "data_ptr"))?.extract()?;
        let dtype = object.getattr(intern!(py, "dtype"))?;
        let known = self.dtypes.iter().find(|it| it.0.is(&dtype));
        let (Some(&(_, element, item_bytes)), 1..) = (known, address) else {
            return Ok(None);
        };
        let layout = match detail {
            Detail::Address => None,
            _ => Some(layout_of(object, item_bytes as i64, detail)?),
        };
        Ok(Some(View {
            place: Place::Gpu(object.call_method0(intern!(py, "get_device"))?.extract()?),
            address,
            allocation: address..address,
            element,
            item_bytes,
            is_writable: true,
            layout,
        }))
    }
}

fn layout_of(tensor: &Bound<'_, PyAny>, item_bytes: i64, detail: Detail) -> PyResult<ViewLayout> {
    let py = tensor.py();
    if detail == Detail::Length
        && tensor
            .call_method0(intern!(py, "is_contiguous"))?
            .is_truthy()?
    {
        return Ok(ViewLayout {
            shape: vec![tensor.call_method0(intern!(py, "numel"))?.extract()?],
            strides: vec![item_bytes],
        });
    }
    let strides: Vec<i64> = tensor.call_method0(intern!(py, "stride"))?.extract()?;
    Ok(ViewLayout {
        shape: tensor.getattr(intern!(py, "shape"))?.extract()?,
        strides: strides.iter().map(|it| it * item_bytes).collect(),
    })
}
