//! The PTX ISA Notes and Target ISA Notes, as clauses.
//!
//! A paragraph is cut into sentences of [`token`]s. A sentence has a [`predicate`], which may name
//! targets ([`reach`]), and a [`subject`], whose code spans are looked up in the section's grids
//! ([`span`]) to give a [`condition`]. [`walk`] carries subjects into lists and gathers the
//! clauses.

mod condition;
mod predicate;
mod reach;
mod span;
mod subject;
mod token;
mod walk;

use ptxgen_isa_model::{Clause, Problem, Section, Targets, Vocabulary};
use ptxgen_isa_rules::curated::Curation;
use subject::Subjects;
use walk::Walk;

use crate::prose::Block;

/// The text under a section's two rubrics of notes.
#[derive(Debug, Clone, Copy)]
pub struct Notes<'a> {
    pub ptx_isa: &'a [Block],
    pub target_isa: &'a [Block],
}

/// The clauses that the notes give, and each sentence about a version or a target that could not be
/// read.
pub fn read(
    section: &Section,
    notes: &Notes<'_>,
    targets: &Targets,
    curation: &Curation<'_>,
    vocabulary: &Vocabulary,
) -> (Vec<Clause>, Vec<Problem>) {
    let subjects = Subjects::new(section, curation, vocabulary);
    let mut walk = Walk::new(section, &subjects, targets);
    walk.rubric("PTX ISA Notes", notes.ptx_isa);
    walk.rubric("Target ISA Notes", notes.target_isa);
    walk.finish()
}

#[cfg(test)]
mod tests;
