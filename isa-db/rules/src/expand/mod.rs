//! Grids to forms: prunes by the curated restrictions, and gives each form its operands,
//! contract, disposition and documented floors.

mod audit;
mod contract;
mod documented;
mod forbidden;
mod grid;
mod operand_floors;
mod section;
mod signature;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use audit::unexplained_losses;
pub use documented::documented_floors;
pub use forbidden::forbidden;
pub use grid::MAX_CANDIDATES;
pub use operand_floors::{OperandFloors, Written, operand_floors};

use crate::curated::Curated;
use ptxgen_isa_model::{Form, Isa, Manual, Problem, RuleId};
use section::SectionExpander;

/// The most candidates that a manual may have after pruning. PTX 9.4 has a tenth of that.
pub const MAX_FORMS: usize = 2_000_000;

/// Every candidate of a manual that the curated rules allow, with no verdicts yet.
pub fn expand(manual: Manual, curated: &Curated) -> (Isa, Vec<Problem>) {
    let (candidates, problems) = candidates(&manual, curated);
    let is_first: Vec<bool> = {
        let mut seen = FxHashSet::with_capacity_and_hasher(candidates.len(), Default::default());
        candidates
            .iter()
            .map(|(form, shape)| seen.insert((&form.spelling, shape)))
            .collect()
    };
    let forms = candidates
        .into_iter()
        .zip(is_first)
        .filter_map(|((form, _), first)| first.then_some(form))
        .collect();
    (Isa::new(manual, forms), problems)
}

/// Each candidate with its shape, once for every rule that gives it.
fn candidates(manual: &Manual, curated: &Curated) -> (Vec<(Form, Arc<str>)>, Vec<Problem>) {
    let total = AtomicUsize::new(0);
    let expand_section = |section: usize| {
        let mut expander = SectionExpander::new(manual, &manual.sections[section], curated);
        for rule in 0..manual.sections[section].rules.len() {
            expander.expand(RuleId { section, rule }, &total);
        }
        expander.finish()
    };
    let (forms, problems): (Vec<_>, Vec<_>) = (0..manual.sections.len())
        .into_par_iter()
        .map(expand_section)
        .unzip();
    (forms.into_iter().flatten().collect(), problems.concat())
}
