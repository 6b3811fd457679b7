//! The hash that ties what a GPU run showed to the binding that it ran.

mod description;

use crate::{Form, PerGroup, short_digest};

const HASH_BYTES: usize = 6;

/// Gives the hash of each form's binding. The hash covers what the GPU runs, and no name.
#[derive(Debug, Default)]
pub struct BindingHashes(PerGroup<Option<String>>);

impl BindingHashes {
    /// The result is `None` for a form that the wrappers do not take.
    pub fn of(&mut self, form: &Form) -> Option<&str> {
        self.0.get(form, || binding_hash(form)).as_deref()
    }
}

fn binding_hash(form: &Form) -> Option<String> {
    Some(short_digest(
        description::of(&form.wrapped_binding()?),
        HASH_BYTES,
    ))
}
