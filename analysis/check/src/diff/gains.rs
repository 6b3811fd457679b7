//! What one target has that others lack.

use std::collections::BTreeSet;

use itertools::Itertools;
use ptxgen_isa_model::{Form, Isa, Section, Target, Version};
use rustc_hash::FxHashMap;

/// The forms of one section that a baseline lacks.
#[derive(Debug)]
pub struct Gain<'a> {
    pub section: &'a Section,
    pub forms: Vec<&'a Form>,
    /// Whether the baseline has no form of the section.
    pub is_whole: bool,
    /// Those of `forms` that no form of the section has in the baseline, in the order of first use.
    pub qualifiers: Vec<&'a str>,
}

/// The targets that something is compared with.
#[derive(Debug)]
pub struct Baseline {
    pub targets: Vec<Target>,
    /// With none, a target has what it has at some version.
    pub version: Option<Version>,
}

impl Baseline {
    pub fn of(target: Target) -> Self {
        Self {
            targets: vec![target],
            version: None,
        }
    }

    pub fn has(&self, form: &Form) -> bool {
        self.targets.iter().any(|&target| match self.version {
            Some(version) => form.floors.allows(target, version),
            None => form.floors.get(target).is_some(),
        })
    }

    /// `forms` by section. They are in the manual's order, and `whole` has every form of their sections.
    pub fn gains<'a>(&self, forms: &[&'a Form], whole: &'a Isa) -> Vec<Gain<'a>> {
        let mut known: FxHashMap<usize, BTreeSet<&str>> = FxHashMap::default();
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
        let gain = |forms: &[&'a Form]| {
            let known = known.get(&forms[0].rule.section);
            let used = forms
                .iter()
                .flat_map(|form| form.spelling.qualifiers())
                .unique();
            Gain {
                section: whole.section(forms[0]),
                forms: forms.to_vec(),
                is_whole: known.is_none(),
                qualifiers: used
                    .filter(|qualifier| known.is_none_or(|known| !known.contains(qualifier)))
                    .collect(),
            }
        };
        forms
            .chunk_by(|a, b| a.rule.section == b.rule.section)
            .map(gain)
            .collect()
    }
}
