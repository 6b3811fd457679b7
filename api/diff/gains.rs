//! What one target has that others lack.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use ptxgen_isa_model::{Form, Isa, Target, Version};
use serde::Serialize;

use crate::named::{NamedForm, NamedSection};

/// The forms of one section that a baseline lacks.
#[derive(Debug, Serialize)]
pub struct Gain {
    #[serde(flatten)]
    pub section: NamedSection,
    /// Whether the baseline has no form of the section.
    #[serde(rename = "whole")]
    pub is_whole: bool,
    /// The qualifiers of `forms` that no form of the section has in the baseline, in the order of first use.
    pub qualifiers: Vec<String>,
    pub forms: Vec<NamedForm>,
}

/// The targets that something is compared with.
#[derive(Debug)]
pub(crate) struct Baseline {
    pub targets: Vec<Target>,
    /// With none, a target has what it has at some version.
    pub version: Option<Version>,
}

impl Baseline {
    pub fn has(&self, form: &Form) -> bool {
        self.targets.iter().any(|&target| match self.version {
            Some(version) => form.floors.allows(target, version),
            None => form.floors.get(target).is_some(),
        })
    }

    /// Groups `forms` by section. They must be in the manual's order, and `whole` has every form of their sections.
    pub fn gains(&self, forms: &[&Form], whole: &Isa) -> Vec<Gain> {
        let mut known: HashMap<usize, BTreeSet<&str>> = HashMap::default();
        for form in whole
            .forms
            .iter()
            .chain(&whole.registers)
            .filter(|form| self.has(form))
        {
            known
                .entry(form.rule.section)
                .or_default()
                .extend(form.spelling.qualifiers());
        }
        let gain = |forms: &[&Form]| {
            let known = known.get(&forms[0].rule.section);
            let used = forms
                .iter()
                .flat_map(|form| form.spelling.qualifiers())
                .unique();
            Gain {
                section: NamedSection::of(whole.section(forms[0])),
                forms: forms.iter().copied().map(NamedForm::of).collect(),
                is_whole: known.is_none(),
                qualifiers: used
                    .filter(|qualifier| known.is_none_or(|known| !known.contains(qualifier)))
                    .map(str::to_owned)
                    .collect(),
            }
        };
        forms
            .chunk_by(|a, b| a.rule.section == b.rule.section)
            .map(gain)
            .collect()
    }
}
