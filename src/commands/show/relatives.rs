//! For a form that was not measured, the nearest that was.

use anyhow::Result;
use itertools::Itertools;
use ptxgen_isa_db::store::Selection;
use ptxgen_isa_db::{Disposition, Form, LoweringClass, Vocabulary};

use crate::database::Database;

/// The measured forms of some instructions.
pub struct Relatives<'a> {
    measured: Vec<Form>,
    vocabulary: &'a Vocabulary,
}

impl<'a> Relatives<'a> {
    pub fn of<'f>(
        forms: impl Iterator<Item = &'f Form>,
        database: &Database,
        vocabulary: &'a Vocabulary,
    ) -> Result<Self> {
        let lacking = forms.filter(|form| form.lowering.is_none() || form.timing.is_none());
        let names = lacking.map(|form| vocabulary.mnemonic(form.spelling.as_str()).to_owned());
        let selection = Selection {
            prefixes: names.unique().collect(),
            lowering: LoweringClass::ALL.to_vec(),
            ..Selection::default()
        };
        let mut measured = Vec::new();
        if !selection.prefixes.is_empty() {
            measured = database.select(|_| Ok(selection.clone()))?.forms;
        }
        Ok(Self {
            measured,
            vocabulary,
        })
    }

    /// `None` if it has a lowering of its own, or if that could not be read: a relative's would then mislead.
    pub fn for_lowering(&self, form: &Form) -> Option<&Form> {
        let was_tried = form.disposition == Disposition::Strict;
        if form.lowering.is_some() || was_tried {
            return None;
        }
        form.nearest(self.measured.iter(), self.vocabulary)
    }

    /// `None` if it has a timing of its own. The relative has the same operation and types.
    pub fn for_timing(&self, form: &Form) -> Option<&Form> {
        let operation = |form: &Form| self.vocabulary.operation(form.spelling.as_str());
        let timed = self
            .measured
            .iter()
            .filter(|it| it.timing.is_some() && form.timing.is_none() && !form.is_product());
        form.nearest(timed, self.vocabulary)
            .filter(|it| operation(it) == operation(form))
    }
}
