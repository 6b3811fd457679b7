//! Groups: the forms of one opcode that differ in their spelling alone.
//!
//! An ISA has a fifth as many groups as forms, so what follows from a form's operands, contract or
//! measurements is worked out once for its group.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Form;

/// A group's number among those that one [`Groups`] has met, from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupId(pub usize);

/// Numbers groups in the order in which their forms come.
#[derive(Debug, Default)]
pub struct Groups {
    first_forms: Vec<Form>,
    by_hash: FxHashMap<u64, Vec<GroupId>>,
}

impl Groups {
    pub fn id_of(&mut self, form: &Form) -> GroupId {
        // Hashing whole floors and lowerings would take longer than comparing the few groups that
        // agree in this much.
        let floors = (form.floors.iter().next(), form.floors.iter().next_back());
        let hash = FxBuildHasher.hash_one((
            form.rule,
            &form.signature,
            floors,
            form.evidence(),
            &form.timing,
        ));
        let similar = self.by_hash.entry(hash).or_default();
        let found = similar
            .iter()
            .rfind(|id| self.first_forms[id.0].has_group_of(form));
        if let Some(&id) = found {
            return id;
        }
        let id = GroupId(self.first_forms.len());
        similar.push(id);
        self.first_forms.push(form.clone());
        id
    }

    /// The first form of each group, by id.
    pub fn first_forms(&self) -> &[Form] {
        &self.first_forms
    }
}

/// Something that is computed once for each group.
#[derive(Debug)]
pub struct PerGroup<T> {
    groups: Groups,
    values: Vec<T>,
}

impl<T> Default for PerGroup<T> {
    fn default() -> Self {
        Self {
            groups: Groups::default(),
            values: Vec::new(),
        }
    }
}

impl<T> PerGroup<T> {
    /// The value for the group of `form`. `compute` must not depend on the form's qualifiers.
    pub fn get(&mut self, form: &Form, compute: impl FnOnce() -> T) -> &T {
        let GroupId(index) = self.groups.id_of(form);
        if index == self.values.len() {
            self.values.push(compute());
        }
        &self.values[index]
    }
}
