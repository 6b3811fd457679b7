//! Places in a module's text, and in the sources that its `.loc` directives name.

use ptxgen_syntax::{Location, Span};
use rustc_hash::FxHashMap;

use crate::error::Error;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// Where the statement's spelling starts in the module, in bytes.
    pub offset: usize,
    pub line: usize,
    pub spelling: String,
    pub function: String,
    /// The line of the statement's `.loc`, and then each line that this is inlined at.
    pub source: Vec<SourceLine>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceLine {
    pub file: String,
    pub line: u64,
    pub column: u64,
}

#[derive(Debug)]
pub(crate) struct Source {
    pub text: String,
    /// The offset of each line feed.
    pub line_ends: Vec<usize>,
    pub files: FxHashMap<u64, String>,
}

/// A `.loc`. Its caller is an earlier entry of the same list.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Loc {
    pub location: Location,
    pub caller: Option<usize>,
}

/// Where a step comes from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Site {
    pub spelling: Span,
    pub function: usize,
    pub loc: Option<usize>,
}

pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&it| it == b'\n').count()
}

pub(crate) fn error_at(text: &str, offset: usize, message: impl ToString) -> Error {
    Error::Module {
        line: line_at(text, offset),
        message: message.to_string(),
    }
}

impl Source {
    pub fn place(&self, site: Site, function: &str, locs: &[Loc]) -> Place {
        let chain = std::iter::successors(site.loc, |&loc| locs[loc].caller);
        let mut source = Vec::new();
        for Location { file, line, column } in chain.map(|loc| locs[loc].location) {
            // Compilers give line 0 to code that belongs to no line.
            if let Some(file) = self.files.get(&file)
                && line != 0
            {
                let file = file.clone();
                source.push(SourceLine { file, line, column });
            }
        }
        Place {
            offset: site.spelling.start,
            line: 1 + self
                .line_ends
                .partition_point(|&end| end < site.spelling.start),
            spelling: self.text[site.spelling.range()].to_owned(),
            function: function.to_owned(),
            source,
        }
    }
}
