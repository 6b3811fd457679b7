//! For a form that was not measured, the nearest that was.

use anyhow::Result;
use itertools::Itertools;
use ptxgen::database::Database;
use ptxgen_isa_model::{Disposition, Form, LoweringClass, Vocabulary};
use ptxgen_isa_store::store::Selection;

/// With more, it is quicker to load whole instructions.
const MOST_GLOBS: usize = 16;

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
        let lacking = lacking.collect_vec();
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
            let measured = database.select(|_| Ok(selection.clone()))?.forms;
            Ok(Self {
                measured,
                vocabulary,
            })
        };
        if lacking.is_empty() {
            return Ok(Self {
                measured: Vec::new(),
                vocabulary,
            });
        }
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
