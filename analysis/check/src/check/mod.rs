//! Whether ptxas takes a module or an `asm` statement, where, and why not elsewhere.

mod contract;
mod directives;
mod finding;
mod header;
mod inline;
mod kernels;
mod limits;
mod loading;
mod misfit;
mod needs;
mod pattern;
mod rules;
mod shape;
mod snippet;
mod spelling;
mod statement;
mod term;
mod verdict;

use std::sync::OnceLock;

use ptxgen_isa_model::{Isa, Vocabulary};
use ptxgen_isa_rules::Curated;
use ptxgen_lookup::Index;

pub use finding::{Code, Finding, Severity};
pub use inline::{Remark, SourceVerdict};
pub use limits::{Limit, limits};
pub use loading::{ModuleVerdict, Request};
pub use needs::{Need, Needs};
pub use shape::layout;

/// Checks modules against the candidates of their spellings.
///
/// To say what is wrong with a spelling, it also needs those that `lookup::neighbours` gives.
pub struct Checker<'a> {
    isa: &'a Isa,
    index: Index<'a>,
    vocabulary: &'a Vocabulary,
    /// They are slow to read, and only a spelling with no form needs them.
    curated: OnceLock<Option<Curated>>,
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
            curated: OnceLock::new(),
            read_curated,
        }
    }

    pub(crate) fn isa(&self) -> &'a Isa {
        self.isa
    }
}
