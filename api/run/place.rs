//! A statement's place in the module, and in the source that it was compiled from.

use std::fmt;

use ptxgen_hazards::{SourceLine, write_place};
use ptxgen_runner as runner;
use serde::Serialize;

/// A statement of the module.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Place {
    pub line: usize,
    pub function: String,
    /// The line of the statement's `.loc`, and then each line that this is inlined at.
    pub source: Vec<SourceLine>,
}

impl From<runner::Place> for Place {
    fn from(place: runner::Place) -> Self {
        let line = |runner::SourceLine { file, line, column }| SourceLine { file, line, column };
        Self {
            line: place.line,
            function: place.function,
            source: place.source.into_iter().map(line).collect(),
        }
    }
}

/// Writes words such as `line 12, from a.h:3, inlined at k.cu:40`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_place(f, self.line, &self.source)
    }
}

/// Writes the coordinates of a block or a thread.
pub(super) fn triple([x, y, z]: [u32; 3]) -> String {
    format!("{x},{y},{z}")
}
