//! A question for `eval`.

use super::number::Number;
use crate::npy::Array;

#[derive(Debug, Clone, Default)]
pub struct EvalRequest {
    /// A spelling, or a statement. A statement picks one form of its spelling, and may have selectors and signs.
    pub spelling: String,
    /// The inputs in the statement's order. A carry that is read comes last.
    pub values: Vec<Value>,
    /// A target or a GPU, which must have the form. It picks the tensor cores that compute a matrix product.
    pub target: Option<String>,
}

/// The value of one input.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// What a user would type: `1.5`, `0x1234.b1`, `1,2`, or for a matrix the path of a CSV or `.npy` file.
    Text(String),
    /// One number, or one for each lane from the low lane up, or one for each thread of a warp.
    Numbers(Vec<Number>),
    Matrix(Matrix),
    /// A matrix, or for [`Evaluator::eval_arrays`](super::Evaluator::eval_arrays) a value for each element. The lanes of
    /// a packed or vector operand are its last axis. Elements of the types `b8` to `b128` are raw bits.
    Array(Array),
}

/// A whole operand of a matrix product.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Matrix {
    pub columns: usize,
    /// The elements, row by row.
    pub elements: Vec<Number>,
}

impl EvalRequest {
    pub fn new(spelling: &str, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self {
            spelling: spelling.to_owned(),
            values: values.into_iter().map(Into::into).collect(),
            target: None,
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Numbers(vec![number])
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Number::Float(number).into()
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Number::Integer(number.into()).into()
    }
}
