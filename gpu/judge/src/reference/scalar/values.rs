//! One thread's inputs, and the results that they must give.

use crate::reference::number::Type;

/// What one word of the results must be.
#[derive(Debug, Clone, PartialEq)]
pub enum Expected {
    Exact(u64),
    /// The word has these lanes, except that any NaN matches a NaN.
    Float(Type, u64),
    /// Each lane's true value, and the most that it may be off by.
    Near(Type, Vec<(f64, f64)>),
}

/// One thread's inputs, by the manual's names.
pub struct Inputs<'a> {
    pub words: Vec<(&'a str, Vec<u64>)>,
    pub constants: &'a [(String, String)],
    pub result_words: usize,
}

impl Inputs<'_> {
    pub fn find(&self, name: &str) -> Option<u64> {
        self.words
            .iter()
            .find(|(operand, _)| *operand == name)
            .map(|(_, words)| words[0])
    }

    pub fn get(&self, name: &str) -> u64 {
        self.find(name).unwrap_or(0)
    }

    pub fn constant(&self, name: &str) -> &str {
        self.constants
            .iter()
            .find(|(operand, _)| operand == name)
            .map_or("", |(_, text)| text)
    }
}

impl Expected {
    pub fn admits(&self, got: u64) -> bool {
        match self {
            Self::Exact(wanted) => got == *wanted,
            Self::Float(float_type, wanted) => (0..float_type.lanes).all(|lane| {
                let (got, wanted) = (float_type.lane(got, lane), float_type.lane(*wanted, lane));
                got == wanted || (float_type.is_nan(got) && float_type.is_nan(wanted))
            }),
            Self::Near(float_type, lanes) => (0..).zip(lanes).all(|(lane, &(value, error))| {
                let got = float_type.real(float_type.lane(got, lane));
                got == value
                    || (got - value).abs() <= error
                    || (got.is_nan() && value.is_nan())
                    || error == f64::INFINITY
            }),
        }
    }
}
