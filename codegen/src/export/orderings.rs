//! The export's rules of ordering. Each distinct one stands once, and groups refer to it by index.

use indexmap::IndexSet;
use ptxgen_isa_model::Form;
use ptxgen_isa_model::ordering::Ordering;
use ptxgen_meaning::ordering::{StatedOrdering, rules_of};
use rustc_hash::FxBuildHasher;

#[derive(Default)]
pub(super) struct Orderings(IndexSet<Ordering, FxBuildHasher>);

impl Orderings {
    /// An index for each form that has rules. The list is empty if no form has any.
    pub fn indices(&mut self, forms: &[&Form]) -> Vec<Option<usize>> {
        let index = |form: &&Form| Some(self.0.insert_full(rules_of(form)?).0);
        let mut indices: Vec<_> = forms.iter().map(index).collect();
        if indices.iter().all(Option::is_none) {
            indices.clear();
        }
        indices
    }

    pub fn stated(&self) -> Vec<StatedOrdering> {
        self.0.iter().map(StatedOrdering::new).collect()
    }
}
