//! What a new manual has changed since the last review.

use itertools::Itertools;
use ptxgen_isa_model::expr::Candidate;
use ptxgen_isa_model::{Isa, Rule, Section};

use crate::curated::Curated;

/// A line for each section whose Syntax has changed and each curated rule that no longer matches,
/// if `isa` is newer than the reviewed manuals. `curated` must have read and expanded it, and no
/// other manual.
pub fn unreviewed_changes(isa: &Isa, curated: &Curated) -> Vec<String> {
    let manual = &isa.manual;
    let newest = curated.review().and_then(|review| review.manuals.last());
    let Some(reviewed) = newest.filter(|reviewed| reviewed.version < manual.version) else {
        return Vec::new();
    };
    let mut changes = Vec::new();
    let mut report = |section: &Section, what: &str| {
        let (number, anchor, version) = (&section.number, &section.anchor, reviewed.version);
        changes.push(format!(
            "section {number} ({anchor}) {what} since PTX ISA {version}"
        ));
    };
    for section in manual.sections.iter().filter(|it| it.is_documented()) {
        match reviewed.section_at(&section.anchor) {
            None => report(section, "is new"),
            Some(before) if !has_same_syntax(section, before) => {
                report(section, "has changed its Syntax");
            }
            Some(_) => {}
        }
    }
    for before in &reviewed.sections {
        let now = manual.section_at(&before.anchor);
        if !now.is_some_and(Section::is_documented) {
            report(before, "is gone");
        }
    }
    match_refusals(isa, curated);
    let dead = curated.dead_rules(manual, None).into_iter();
    changes.extend(dead.map(|rule| format!("a curated rule no longer matches: {rule}")));
    changes
}

fn has_same_syntax(section: &Section, before: &Section) -> bool {
    let rules = section.rules.iter().filter(|rule| rule.is_documented());
    let rules: Vec<&Rule> = rules.collect();
    rules.len() == before.rules.len()
        && rules
            .iter()
            .zip_eq(&before.rules)
            .all(|(a, b)| a.reads_as(b))
}

/// Expansion has no use for the `refused` rules, so they are matched here.
fn match_refusals(isa: &Isa, curated: &Curated) {
    for (place, section) in isa.manual.sections.iter().enumerate() {
        let curation = curated.of(&section.anchor, isa.manual.version);
        for excuse in curation.all(|block| &block.refused) {
            let mut forms = isa.candidates().filter(|form| form.rule.section == place);
            if forms
                .any(|it| excuse.when.holds(&Candidate::of(it), &curated.vocabulary) == Ok(true))
            {
                excuse.used();
            }
        }
    }
}
