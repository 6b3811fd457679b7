//! The forms and the rules that every check consults.

use std::sync::OnceLock;

use ptxgen_isa_model::{Isa, Vocabulary};
use ptxgen_isa_rules::Curated;
use ptxgen_lookup::Index;

/// Checks modules against the candidates of their spellings.
///
/// To say what is wrong with a spelling, the checker also needs the candidates that `lookup::neighbours` gives.
pub struct Checker<'a> {
    pub(super) isa: &'a Isa,
    pub(super) index: Index<'a>,
    pub(super) vocabulary: &'a Vocabulary,
    /// The curated rules are slow to read, and only a spelling with no form needs them.
    pub(super) curated: OnceLock<Option<Curated>>,
    pub(super) read_curated: fn() -> Option<Curated>,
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
