//! Ties what a GPU run showed to the binding that it ran.

use std::sync::Arc;

use ptxgen_isa_model::{Form, Isa, Proof, short_digest};
use rustc_hash::FxHashMap;

use super::binding::{Binding, Bindings};

/// Gives the hash of each form's binding: its parameters, its `asm!` and that statement's options.
#[derive(Default)]
pub struct BindingHashes {
    bindings: Bindings,
    /// `bindings` keeps each key alive.
    hashes: FxHashMap<*const Binding, String>,
}

impl BindingHashes {
    /// `None` for a form that neither a function nor `ptx!` takes.
    pub fn of(&mut self, form: &Form) -> Option<&str> {
        let binding = self.bindings.of(form)?;
        let hash = || short_digest(binding.table_line(), 6);
        Some(
            self.hashes
                .entry(Arc::as_ptr(&binding))
                .or_insert_with(hash),
        )
    }
}

/// Marks the proofs of bindings that have changed since their run, which takes their evidence away.
pub fn mark_outdated(isa: &mut Isa) {
    isa.change_forms(mark_some);
}

fn mark_some(forms: &mut [Form]) {
    let mut hashes = BindingHashes::default();
    for form in forms {
        let Some(proof) = &form.proof else { continue };
        let outdated = hashes.of(form) != Some(&proof.binding);
        if outdated != proof.outdated {
            form.proof = Some(Arc::new(Proof {
                outdated,
                ..Proof::clone(proof)
            }));
        }
    }
}
