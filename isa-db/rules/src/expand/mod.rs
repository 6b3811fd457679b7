//! Grids to forms: prunes by the curated restrictions, and gives each form its operands,
//! contract, disposition and documented floors.

mod audit;
mod candidates;
pub(crate) mod contract;
mod documented;
mod forbidden;
mod fragments;
mod grid;
mod operand_floors;
mod partial;
pub(crate) mod section;
mod signature;
#[cfg(test)]
mod tests;
mod wanted;

pub use audit::unexplained_losses;
pub use documented::documented_floors;
pub use forbidden::forbidden;
pub use grid::MAX_CANDIDATES;
pub use operand_floors::{OperandFloors, Written, operand_floors};
pub use partial::PartialExpander;
pub use section::MAX_FORMS;
pub use wanted::{Wanted, parts_hash};

use ptxgen_isa_model::{Isa, Manual, Problem};

use crate::curated::Curated;
use crate::review::forget_dropped;

/// Every candidate of a manual that the curated rules allow, with no verdicts yet.
///
/// If the rules have a [`Review`](crate::Review), it decides which of them are reviewed,
/// and adds what the manual has dropped.
pub fn expand(mut manual: Manual, curated: &Curated) -> (Isa, Vec<Problem>) {
    forget_dropped(&mut manual);
    let mut problems = Vec::new();
    if let Some(review) = curated.review() {
        review.restore_operand_names(&mut manual);
        problems = review.remove_undefined_slots(&mut manual);
    }
    let (candidates, unexpanded) = candidates::of(&manual, curated, &Wanted::default(), |_| true);
    problems.extend(unexpanded);
    let mut candidates = candidates::distinct(candidates);
    if let Some(review) = curated.review() {
        review.add_overlooked_directives(&mut manual);
        review.add_dropped_forms(&mut manual, &mut candidates);
    }
    problems.extend(fragments::add_fragments(&mut candidates, &manual, curated));
    curated.add_summaries(&mut manual);
    let forms = candidates.into_iter().map(|candidate| candidate.form);
    (Isa::new(manual, forms.collect()), problems)
}
