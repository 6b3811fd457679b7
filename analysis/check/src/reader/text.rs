//! Places in a text.

use serde::Serialize;

/// Why a file cannot be read as a PTX module.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NotPtx {
    #[error("it is empty, or holds only comments")]
    Empty,
    #[error(
        "it is not a PTX module, which starts with `.version`; give a file such as `nvcc -ptx` writes"
    )]
    NoDirective,
}

/// A place in a file. Both count from 1, and the column counts bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Where each line of a text starts.
#[derive(Debug)]
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset + 1);
        Self {
            text,
            starts: std::iter::once(0).chain(after_breaks).collect(),
        }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset);
        Position {
            line,
            column: offset - self.starts[line - 1] + 1,
        }
    }

    /// The text of a line, without its line break.
    pub fn line(&self, number: usize) -> &'a str {
        let start = |index: usize| self.starts.get(index).copied().unwrap_or(self.text.len());
        self.text[start(number.saturating_sub(1))..start(number)].trim_end()
    }
}
