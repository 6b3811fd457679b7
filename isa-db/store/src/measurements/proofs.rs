//! Marks a proof as outdated when its run tested another binding than its form has now.

use std::sync::Arc;

use ptxgen_isa_model::{BindingHashes, Form, PerGroup, Proof};

use crate::store::upgrade::hashes::is_text_hash_of;

/// `proof`, marked as outdated unless its run tested the binding with this hash.
pub(super) fn checked(proof: Arc<Proof>, binding: Option<&str>) -> Arc<Proof> {
    let was_tested = |hash| proof.binding == hash || is_text_hash_of(&proof.binding, hash);
    let outdated = !binding.is_some_and(was_tested);
    if proof.outdated == outdated {
        return proof;
    }
    Arc::new(Proof {
        outdated,
        ..Proof::clone(&proof)
    })
}

/// Gives `form` a proof, marked as outdated unless the run tested the binding that the form has now.
pub fn set_proof(form: &mut Form, proof: Arc<Proof>) {
    form.proof = Some(checked(proof, BindingHashes::default().of(form)));
}

/// Does the work of [`set_proof`] for each form that `proof_of` has a proof for, once for each group.
pub(crate) fn set_proofs(
    forms: &mut [Form],
    mut proof_of: impl FnMut(&Form) -> Option<Arc<Proof>>,
) {
    let mut proofs: PerGroup<Arc<Proof>> = PerGroup::default();
    for form in forms {
        form.proof = proof_of(form);
        if let Some(proof) = form.proof.clone() {
            let check = || checked(proof, BindingHashes::default().of(form));
            form.proof = Some(proofs.get(form, check).clone());
        }
    }
}
