//! What a question to the store asks for.

use itertools::Itertools;
use ptxgen_isa_model::{Disposition, Evidence, LoweringClass, Target, Version};
use ptxgen_syntax::SpellingRef;

use super::kind::CandidateKind;

/// What a count counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Forms,
    Spellings,
}

/// Conditions that must all hold. A list asks for any one of its items, and nothing if it is empty.
///
/// A refusal has no floors, so its documented ones stand in.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selection {
    pub kinds: Vec<CandidateKind>,
    /// Opcodes, or longer starts of a spelling that end before a dot.
    pub prefixes: Vec<String>,
    /// Patterns for the whole spelling, with `*`, `?` and `[…]`.
    pub globs: Vec<String>,
    /// Spellings whose qualifiers may come in any order. Rarely, others come along, which `ptxgen_lookup::Index` tells apart.
    pub spellings: Option<Vec<String>>,
    pub categories: Vec<String>,
    pub dispositions: Vec<Disposition>,
    pub evidence: Vec<Evidence>,
    /// No target has it before this version.
    pub since: Option<Version>,
    /// Usable on this target.
    pub target: Option<Target>,
    /// Usable on this target, and on none that it inherits from.
    pub needs: Option<Target>,
    /// Usable on none of these; with `version`, not at that version.
    pub not_targets: Vec<Target>,
    /// Usable at this version, on the targets above or else on any.
    pub version: Option<Version>,
    /// Lowered so, on the targets above or else on any.
    pub lowering: Vec<LoweringClass>,
}

impl Selection {
    /// Whether every candidate of a picked group is picked.
    pub(super) fn takes_whole_groups(&self) -> bool {
        self.globs.is_empty()
            && self.spellings.is_none()
            && !self.prefixes.iter().any(|prefix| prefix.contains('.'))
    }

    /// The opcodes that the spellings asked for can have, if that is known.
    pub(super) fn opcodes(&self) -> Option<Vec<&str>> {
        let texts = match &self.spellings {
            Some(spellings) => spellings,
            None if self.prefixes.is_empty() => return None,
            None => &self.prefixes,
        };
        let opcodes = texts.iter().map(|text| SpellingRef::new(text).opcode());
        Some(opcodes.unique().collect())
    }
}
