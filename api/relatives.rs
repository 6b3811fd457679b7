//! Finds the nearest measured form to one that was not measured.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use ptxgen_isa_model::{Disposition, Form, LoweringClass, Vocabulary};
use ptxgen_isa_store::store::Selection;

use crate::database::Database;

/// With more, it is quicker to load whole instructions.
const MOST_GLOBS: usize = 16;

/// The measured forms of some instructions.
pub(crate) struct Relatives<'a> {
    lowered: Vec<Form>,
    /// The forms that have a timing, by their operation and types.
    timed: HashMap<String, Vec<Form>>,
    vocabulary: &'a Vocabulary,
}

impl<'a> Relatives<'a> {
    pub fn of<'f>(
        forms: impl Iterator<Item = &'f Form>,
        database: &Database,
        vocabulary: &'a Vocabulary,
    ) -> Result<Self> {
        let lacking = forms.filter(|form| form.lowering.is_none() || form.timing.is_none());
        let lacking = lacking.collect_vec();
        if lacking.is_empty() {
            return Ok(Self::among(Vec::new(), vocabulary));
        }
        let load = |globs: Vec<String>| -> Result<Self> {
            let names = lacking
                .iter()
                .map(|form| vocabulary.mnemonic(form.spelling.as_str()).to_owned());
            let selection = Selection {
                prefixes: names.unique().collect(),
                globs,
                lowering: LoweringClass::ALL.to_vec(),
                ..Selection::default()
            };
            let lowered = database.select(|_| Ok(selection.clone()))?.forms;
            Ok(Self::among(lowered, vocabulary))
        };
        // The nearest nearly always has the same operation and types, and those few forms are far quicker to load.
        let operation = |form: &Form| vocabulary.operation(form.spelling.as_str());
        let globs = lacking
            .iter()
            .map(|form| operation(form).replace('.', "*.") + "*")
            .unique()
            .collect_vec();
        if globs.len() <= MOST_GLOBS {
            let alike = load(globs)?;
            let is_served = |form: &&Form| {
                form.lowering.is_some()
                    || alike
                        .for_lowering(form)
                        .is_some_and(|it| operation(it) == operation(form))
            };
            if lacking.iter().all(is_served) {
                return Ok(alike);
            }
        }
        load(Vec::new())
    }

    fn among(lowered: Vec<Form>, vocabulary: &'a Vocabulary) -> Self {
        let timed = lowered.iter().filter(|form| form.timing.is_some()).cloned();
        Self {
            timed: timed.into_group_map_by(|form| vocabulary.operation(form.spelling.as_str())),
            lowered,
            vocabulary,
        }
    }

    /// `None` if the form has a lowering, or if that could not be read: a relative's would then mislead.
    pub fn for_lowering(&self, form: &Form) -> Option<&Form> {
        let was_tried = form.disposition == Disposition::Strict;
        if form.lowering.is_some() || was_tried {
            return None;
        }
        form.nearest(self.lowered.iter(), self.vocabulary)
    }

    /// `None` if the form has a timing. The relative has the same operation and types.
    pub fn for_timing(&self, form: &Form) -> Option<&Form> {
        if form.timing.is_some() || form.is_product() {
            return None;
        }
        let operation = self.vocabulary.operation(form.spelling.as_str());
        form.nearest(self.timed.get(&operation)?.iter(), self.vocabulary)
    }
}
