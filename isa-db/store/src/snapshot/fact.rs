//! What the snapshot does with each kind of measured fact.

use std::collections::hash_map::Entry;
use std::fmt::Debug;
use std::sync::Arc;

use ptxgen_isa_model::{Form, Isa};
use rustc_hash::FxHashMap;

use super::text::{File, Snapshot, SnapshotError};

/// One kind of fact, for all the forms that have it.
pub(super) trait Fact: Debug + Send + Sync {
    /// Adds the facts of a snapshot.
    fn read(&mut self, snapshot: &Snapshot<'_>) -> Result<(), SnapshotError>;

    /// The files that hold the facts of some candidates.
    fn write(&self, candidates: &[&Form]) -> Vec<File>;

    /// Adds the fact of a form, unless the one held is better.
    fn absorb(&mut self, form: &Form, shape: &str);

    /// Gives the facts to the same candidates of `isa`.
    fn lend_to(&self, isa: Isa) -> Isa;
}

/// Something for each shape and spelling.
#[derive(Debug)]
pub(super) struct ByForm<T>(FxHashMap<String, FxHashMap<String, T>>);

impl<T> Default for ByForm<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T> ByForm<T> {
    pub fn of_shape(&mut self, shape: &str) -> &mut FxHashMap<String, T> {
        self.0.entry(shape.to_owned()).or_default()
    }

    pub fn entry(&mut self, form: &Form, shape: &str) -> Entry<'_, String, T> {
        self.of_shape(shape).entry(form.spelling.to_string())
    }

    /// A function that gives the value for a form.
    pub fn finder<'a>(&'a self) -> impl FnMut(&Form) -> Option<&'a T> {
        // Thousands of forms share a signature. Holding it keeps its address from being used again.
        let mut by_signature = FxHashMap::default();
        move |form| {
            let look_up = || (form.signature.clone(), self.0.get(&form.signature.shape()));
            let entry = by_signature.entry(Arc::as_ptr(&form.signature));
            let &mut (_, spellings) = entry.or_insert_with(look_up);
            spellings?.get(form.spelling.as_str())
        }
    }
}
