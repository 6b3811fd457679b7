//! Finds the forms that no reviewed manual has.

use itertools::Itertools;
use ptxgen_isa_model::{Contract, Form, Manual, Section, Signature};
use rustc_hash::FxHashSet;

use crate::curated::Review;
use crate::expand::contract::Treatment;
use crate::expand::section::{Shaped, expand_section};

const NOT_COVERED: &str = "Unreviewed: no reviewed manual has this spelling with these operands.";

impl Review {
    /// Takes the curated contract from those candidates of `section` that were not reviewed.
    pub(crate) fn restrict(&self, manual: &Manual, section: &Section, candidates: &mut [Shaped]) {
        let is_reviewed_line = |rule| {
            self.editions(&section.anchor).any(|(reviewed, edition)| {
                self.has_rule((edition, reviewed.version), (rule, manual.version))
            })
        };
        let reviewed_lines = section.rules.iter().map(is_reviewed_line).collect_vec();
        if !reviewed_lines.contains(&false) {
            return;
        }
        let reviewed_forms = self.forms_of(&section.anchor);
        let reviewed: FxHashSet<_> = reviewed_forms.iter().map(|form| self.key(form)).collect();
        let unreviewed = Treatment::unreviewed_because(NOT_COVERED);
        for Shaped { form, .. } in candidates {
            if form.contract.reviewed
                && !reviewed_lines[form.rule.rule]
                && !reviewed.contains(&self.key(form))
            {
                unreviewed.apply_to(form);
            }
        }
    }

    /// The candidates of a section, in all its reviewed editions.
    fn forms_of(&self, anchor: &str) -> Vec<Form> {
        let of_edition = |(manual, section): (&Manual, &Section)| {
            let curation = self.curated.of(anchor, manual.version);
            expand_section(manual, section, &curation, &self.curated.vocabulary, |_| {
                true
            })
        };
        let candidates = self.editions(anchor).flat_map(of_edition);
        candidates.map(|candidate| candidate.form).collect()
    }

    fn key<'a>(&self, form: &'a Form) -> (String, &'a Signature, &'a Contract) {
        let spelling = self.curated.vocabulary.order_key(form.spelling.as_str());
        (spelling, &form.signature, &form.contract)
    }
}
