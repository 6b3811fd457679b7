//! Ties what a GPU run showed to the binding that it ran.

mod description;

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;

use crate::{Form, Isa, PerGroup, Proof, short_digest};

/// Release 0.1.0 hashed the text of its Rust. Each line has one of those hashes, a tab, and the hash
/// of a binding that the text stood for. The lines never change.
const TEXT_HASHES: &str = include_str!("text-hashes.tsv");

const HASH_BYTES: usize = 6;

/// Gives the hash of each form's binding. It covers what the GPU runs, and no name.
#[derive(Debug, Default)]
pub struct BindingHashes(PerGroup<Option<String>>);

impl BindingHashes {
    /// `None` for a form that the wrappers do not take.
    pub fn of(&mut self, form: &Form) -> Option<&str> {
        self.0.get(form, || binding_hash(form)).as_deref()
    }

    /// `proof`, marked as outdated unless its run tested the binding that `form` has now.
    pub(crate) fn checked(&mut self, form: &Form, proof: Arc<Proof>) -> Arc<Proof> {
        checked(proof, self.of(form))
    }
}

fn binding_hash(form: &Form) -> Option<String> {
    Some(short_digest(
        description::of(&form.wrapped_binding()?),
        HASH_BYTES,
    ))
}

/// Whether a run that recorded one hash tested the binding that has the other.
fn is_hash_of(recorded: &str, binding: &str) -> bool {
    static PAIRS: LazyLock<FxHashSet<(&str, &str)>> = LazyLock::new(|| {
        let lines = TEXT_HASHES.lines();
        lines.filter_map(|line| line.split_once('\t')).collect()
    });
    recorded == binding || PAIRS.contains(&(recorded, binding))
}

fn checked(proof: Arc<Proof>, binding: Option<&str>) -> Arc<Proof> {
    let outdated = !binding.is_some_and(|hash| is_hash_of(&proof.binding, hash));
    if proof.outdated == outdated {
        return proof;
    }
    Arc::new(Proof {
        outdated,
        ..Proof::clone(&proof)
    })
}

impl Form {
    /// Gives it a proof, marked as outdated unless the run tested the binding that it has now.
    pub fn set_proof(&mut self, proof: Arc<Proof>) {
        self.proof = Some(checked(proof, binding_hash(self).as_deref()));
    }
}

/// Gives each form the proof that `proof_of` has for it, by [`Form::set_proof`].
pub fn set_proofs(forms: &mut [Form], mut proof_of: impl FnMut(&Form) -> Option<Arc<Proof>>) {
    let mut checked: PerGroup<Option<Arc<Proof>>> = PerGroup::default();
    for form in forms {
        form.proof = proof_of(form);
        let Some(proof) = form.proof.clone() else {
            continue;
        };
        let check = || {
            let mut copy = form.clone();
            copy.set_proof(proof);
            copy.proof
        };
        form.proof = checked.get(form, check).clone();
    }
}

/// Checks the proofs again, for a caller that has changed the forms of a loaded ISA.
pub fn mark_outdated(isa: &mut Isa) {
    isa.change_forms(|forms| set_proofs(forms, |form| form.proof.clone()));
}
