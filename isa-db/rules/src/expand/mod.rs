//! Grids to forms: prunes by the curated restrictions, and gives each form its operands,
//! contract, disposition and documented floors.

mod audit;
mod contract;
mod documented;
mod forbidden;
mod fragments;
mod grid;
mod operand_floors;
mod section;
mod signature;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use audit::unexplained_losses;
pub use documented::documented_floors;
pub use forbidden::forbidden;
pub use grid::MAX_CANDIDATES;
pub use operand_floors::{OperandFloors, Written, operand_floors};

pub(crate) use contract::Treatment;

use ptxgen_isa_model::{Form, Isa, Manual, Problem, Rule, RuleId, Section, Vocabulary};
use section::SectionExpander;

use crate::curated::{Curated, Curation};
use crate::review::forget_dropped;

/// The most candidates that a manual may have after pruning. PTX 9.5 has a tenth of that.
pub const MAX_FORMS: usize = 2_000_000;

/// A candidate with the shape of its operands.
pub(crate) struct Shaped {
    pub form: Form,
    pub shape: Arc<str>,
}

impl Shaped {
    pub fn key(&self) -> (&str, &str) {
        (self.form.spelling.as_str(), &self.shape)
    }
}

/// Every candidate of a manual that the curated rules allow, with no verdicts yet.
///
/// If the rules have a [`Review`](crate::review::Review), it decides which of them are reviewed,
/// and adds what the manual has dropped.
pub fn expand(mut manual: Manual, curated: &Curated) -> (Isa, Vec<Problem>) {
    forget_dropped(&mut manual);
    let mut problems = Vec::new();
    if let Some(review) = curated.review() {
        review.restore_operand_names(&mut manual);
        problems = review.remove_undefined_slots(&mut manual);
    }
    let (candidates, unexpanded) = candidates(&manual, curated);
    problems.extend(unexpanded);
    let mut candidates = distinct(candidates);
    if let Some(review) = curated.review() {
        review.add_overlooked_directives(&mut manual);
        review.add_dropped_forms(&mut manual, &mut candidates);
    }
    problems.extend(fragments::add_fragments(&mut candidates, &manual, curated));
    for section in &mut manual.sections {
        section.summary = curated.summary(&section.anchor).map(str::to_owned);
    }
    let forms = candidates.into_iter().map(|candidate| candidate.form);
    (Isa::new(manual, forms.collect()), problems)
}

/// The first of each spelling and shape. An unreviewed shape is a guess, so the names of its
/// operands count too: `id, payload` is not `id, label`.
fn distinct(mut candidates: Vec<Shaped>) -> Vec<Shaped> {
    let mut seen = FxHashSet::with_capacity_and_hasher(candidates.len(), Default::default());
    let mut firsts = Vec::with_capacity(candidates.len());
    for candidate in &candidates {
        let form = &candidate.form;
        let names = (!form.contract.reviewed).then(|| form.signature.names());
        firsts.push(seen.insert((candidate.key(), names)));
    }
    let mut firsts = firsts.into_iter();
    candidates.retain(|_| firsts.next() == Some(true));
    candidates
}

/// Each candidate, once for every documented rule that gives it.
fn candidates(manual: &Manual, curated: &Curated) -> (Vec<Shaped>, Vec<Problem>) {
    let total = AtomicUsize::new(0);
    let of_section = |(place, section): (usize, &Section)| {
        let curation = curated.of(&section.anchor, manual.version);
        let mut expander = SectionExpander::new(manual, section, &curation, &curated.vocabulary);
        for rule in section.rules.iter().positions(Rule::is_documented) {
            expander.expand(
                RuleId {
                    section: place,
                    rule,
                },
                &total,
            );
        }
        let (mut candidates, problems) = expander.finish();
        if let Some(review) = curated.review() {
            review.restrict(manual, section, &mut candidates);
        }
        (candidates, problems)
    };
    let sections = manual.sections.par_iter().enumerate();
    let (candidates, problems): (Vec<_>, Vec<_>) = sections.map(of_section).unzip();
    (
        candidates.into_iter().flatten().collect(),
        problems.concat(),
    )
}

/// The candidates of the `wanted` lines of a reviewed section, on the targets of `manual`. Their ids
/// name section 0.
pub(crate) fn expand_section(
    manual: &Manual,
    section: &Section,
    curation: &Curation<'_>,
    vocabulary: &Vocabulary,
    wanted: impl Fn(&Rule) -> bool,
) -> Vec<Shaped> {
    let total = AtomicUsize::new(0);
    let mut expander = SectionExpander::new(manual, section, curation, vocabulary);
    for rule in section.rules.iter().positions(wanted) {
        expander.expand(RuleId { section: 0, rule }, &total);
    }
    expander.finish().0
}
