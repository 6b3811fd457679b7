//! Where a module can run, and why not elsewhere.

mod limits;
mod needs;
mod shape;
mod verdict;

use std::cell::OnceCell;

use ptxgen_isa_model::lookup::Index;
use ptxgen_isa_model::{Isa, Vocabulary};
use ptxgen_isa_rules::Curated;
use serde::Serialize;

pub use limits::{Limit, limits};
pub use needs::{Need, Needs};
pub use shape::layout;

/// Checks modules against the candidates of their spellings.
pub struct Checker<'a> {
    isa: &'a Isa,
    index: Index<'a>,
    vocabulary: &'a Vocabulary,
    /// They are slow to read, and only a spelling with no form needs them.
    curated: OnceCell<Option<Curated>>,
    read_curated: fn() -> Option<Curated>,
}

impl<'a> Checker<'a> {
    pub fn new(
        isa: &'a Isa,
        vocabulary: &'a Vocabulary,
        read_curated: fn() -> Option<Curated>,
    ) -> Self {
        Self {
            isa,
            index: Index::new(isa, vocabulary),
            vocabulary,
            curated: OnceCell::new(),
            read_curated,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    /// The text is no PTX.
    Syntax,
    /// The target or the version lacks it.
    Unavailable,
    /// The manual rules it out, or ptxas takes it nowhere.
    Forbidden,
    /// No form of the spelling has such operands.
    Operands,
    Unknown,
    Emulated,
    Deprecated,
}

/// Something to say of some places in a module.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    /// The spelling or name that it is about.
    pub subject: Option<String>,
    pub offsets: Vec<usize>,
}

impl Finding {
    pub fn new(code: Code, subject: Option<&str>, message: String, offsets: &[usize]) -> Self {
        let is_warning = matches!(code, Code::Unknown | Code::Emulated | Code::Deprecated);
        let severity = if is_warning {
            Severity::Warning
        } else {
            Severity::Error
        };
        Self {
            severity,
            code,
            message,
            subject: subject.map(str::to_owned),
            offsets: offsets.to_vec(),
        }
    }
}
