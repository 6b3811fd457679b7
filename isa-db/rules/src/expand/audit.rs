//! Finds what the manual gives and no form has, so that nothing is lost silently.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::candidates;
use super::section::Shaped;
use super::wanted::Wanted;
use crate::curated::Curated;
use ptxgen_isa_model::expr::Candidate;
use ptxgen_isa_model::{Isa, SectionKind};

/// Something in a section that should have a form. A section's rules sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject<'a> {
    Rule(usize),
    /// An opcode or a qualifier.
    Part(&'a str),
}

/// Each instruction, rule and qualifier value of a verified ISA that has no accepted form, and for
/// which no curated rule says why. What a `forbid` rule prunes has that rule's reason.
pub fn unexplained_losses(isa: &Isa, curated: &Curated) -> Vec<String> {
    let manual = &isa.manual;
    let judged = isa
        .forms
        .iter()
        .chain(&isa.registers)
        .filter(|form| form.verdict.is_some());
    let accepted: FxHashSet<_> = judged
        .map(|form| (form.spelling.as_str(), form.signature.shape()))
        .collect();
    let curations: Vec<_> = manual
        .sections
        .iter()
        .map(|section| curated.of(&section.anchor, manual.version))
        .collect();

    // For each rule and each qualifier of a section: whether any candidate is accepted, and whether
    // all are excused.
    let mut fates: BTreeMap<(usize, Subject), (bool, bool)> = BTreeMap::new();
    let (candidates, _) = candidates::of(manual, curated, &Wanted::default(), |_| true);
    for Shaped { form, shape } in &candidates {
        let is_accepted = accepted.contains(&(form.spelling.as_str(), shape.to_string()));
        let is_excused = || {
            let mut excuses = curations[form.rule.section].all(|block| &block.refused);
            excuses.retain(|excuse| {
                excuse.when.holds(&Candidate::of(form), &curated.vocabulary) == Ok(true)
            });
            for excuse in &excuses {
                excuse.used();
            }
            !excuses.is_empty()
        };
        let is_excused = !is_accepted && is_excused();
        let parts = std::iter::once(form.spelling.opcode()).chain(form.spelling.qualifiers());
        for subject in
            std::iter::once(Subject::Rule(form.rule.rule)).chain(parts.map(Subject::Part))
        {
            let (any_accepted, all_excused) = fates
                .entry((form.rule.section, subject))
                .or_insert((false, true));
            *any_accepted |= is_accepted;
            *all_excused &= is_excused;
        }
    }

    let mut losses = Vec::new();
    for (index, section) in manual.sections.iter().enumerate() {
        let has_candidates = fates
            .range((index, Subject::Rule(0))..(index + 1, Subject::Rule(0)))
            .next()
            .is_some();
        if !has_candidates
            && section.is_documented()
            && section.kind != SectionKind::Directive
            && !curations[index].is_notation()
        {
            losses.push(format!("{} has no candidates", section.anchor));
        }
    }
    for ((index, subject), _) in fates
        .into_iter()
        .filter(|&(_, fate)| fate == (false, false))
    {
        let section = &manual.sections[index];
        let subject = match subject {
            Subject::Rule(rule) => section.rules[rule].to_string(),
            Subject::Part(part) => part.to_owned(),
        };
        losses.push(format!(
            "{}: no form of `{subject}` is accepted",
            section.anchor
        ));
    }
    losses
}
