use std::sync::Arc;

use rayon::prelude::*;

use super::{Form, Judge, Manual, Section, Verdict};

/// One ISA version: its manual, and all its candidates or a selection of them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Isa {
    pub manual: Manual,
    /// The instructions' forms, by rule and then by spelling.
    pub forms: Vec<Form>,
    /// The special registers.
    pub registers: Vec<Form>,
    /// The candidates that ptxas refuses on every target.
    pub refused: Vec<Form>,
}

impl Isa {
    /// Sorts candidates into forms, special registers and refusals.
    pub fn new(manual: Manual, mut candidates: Vec<Form>) -> Self {
        candidates.sort_by(|a, b| {
            let by_name = (a.rule, &a.spelling).cmp(&(b.rule, &b.spelling));
            by_name
                .then_with(|| a.signature.operands.len().cmp(&b.signature.operands.len()))
                .then_with(|| a.signature.shape().cmp(&b.signature.shape()))
        });
        let refused = candidates
            .extract_if(.., |form| form.is_refused())
            .collect();
        let registers = candidates
            .extract_if(.., |form| form.spelling.is_special_register())
            .collect();
        Self {
            manual,
            forms: candidates,
            registers,
            refused,
        }
    }

    /// The forms, the special registers and the refusals.
    pub fn candidates(&self) -> impl Iterator<Item = &Form> {
        self.forms
            .iter()
            .chain(&self.registers)
            .chain(&self.refused)
    }

    /// Changes the forms on all cores, an instruction's at a time, and the special registers together.
    pub fn change_forms(&mut self, change: impl Fn(&mut [Form]) + Send + Sync) {
        let instructions = self
            .forms
            .par_chunk_by_mut(|a, b| a.rule.section == b.rule.section);
        instructions
            .chain([&mut self.registers[..]])
            .for_each(change);
    }

    pub fn section(&self, form: &Form) -> &Section {
        self.manual.section(form.rule)
    }

    /// Gives each candidate the verdict that `verdict_of` has for it, if any, and the floors that follow.
    pub fn judged(self, mut verdict_of: impl FnMut(&Form) -> Option<Arc<Verdict>>) -> Self {
        let Self {
            manual,
            mut forms,
            registers,
            refused,
        } = self;
        forms.extend(registers.into_iter().chain(refused));
        let mut judge = Judge::default();
        for form in &mut forms {
            if let Some(verdict) = verdict_of(form) {
                judge.give(verdict, form, &manual);
            }
        }
        Self::new(manual, forms)
    }
}
