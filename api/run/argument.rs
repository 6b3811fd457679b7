//! The value of a kernel's parameter.

use std::path::PathBuf;

use ptxgen_forms::number::Type;

use super::map_options::MapOptions;
use crate::eval::Number;
use crate::npy::{Array, Dtype};

/// [`Argument::parse_all`] reads these from the words of a command line.
#[derive(Debug, Clone, PartialEq)]
pub enum Argument {
    /// A number that takes its parameter's type.
    Number(Number),
    /// Numbers of a given type, one after another.
    Typed(Type, Vec<Number>),
    Pointer(Pointer),
    Bytes(Vec<u8>),
    /// The bytes of a file. Those of a `.npy` file are its elements.
    BytesOf(PathBuf),
    /// Fields, each at the next multiple of its alignment, as C lays them out.
    Struct(Vec<Argument>),
    /// A field of no bytes, which aligns the next field and its struct as `alignas` does.
    Align(usize),
    /// A parameter of 64 bits gets the address of the map, in global memory.
    TensorMap(Box<TensorMapArgument>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Pointer {
    pub buffer: Buffer,
    /// The distance in bytes from the buffer's start.
    pub offset: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Buffer {
    /// Without a name, a buffer is called after its file, or else after its argument's place, as `argument3` is.
    New {
        name: Option<String>,
        contents: Contents,
    },
    /// The buffer with this name, from an earlier argument or field.
    Earlier(String),
}

/// What a buffer holds before the launch.
#[derive(Debug, Clone, PartialEq)]
pub enum Contents {
    /// A `.npy` file. Arguments with the same file and the same name share one buffer.
    File(PathBuf),
    Array(Array),
    Zeros {
        dtype: Dtype,
        shape: Vec<u64>,
    },
    /// The bytes of a value, such as a struct of pointers.
    Value(Box<Argument>),
}

/// A tensor map over a buffer.
#[derive(Debug, Clone, PartialEq)]
pub struct TensorMapArgument {
    pub pointer: Pointer,
    pub options: MapOptions,
}

impl Argument {
    /// A pointer to a new buffer that holds an array.
    pub fn array(name: &str, array: Array) -> Self {
        let buffer = Buffer::New {
            name: Some(name.to_owned()),
            contents: Contents::Array(array),
        };
        Self::Pointer(buffer.into())
    }
}

impl From<Buffer> for Pointer {
    fn from(buffer: Buffer) -> Self {
        Self { buffer, offset: 0 }
    }
}

impl From<i64> for Argument {
    fn from(number: i64) -> Self {
        Self::Number(Number::Integer(number.into()))
    }
}

impl From<f64> for Argument {
    fn from(number: f64) -> Self {
        Self::Number(Number::Float(number))
    }
}
