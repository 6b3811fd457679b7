//! The record of GPU runs.

use itertools::Itertools;
use ptxgen_isa_model::{Evidence, Manual, Outcome, Proof, Run};
use serde::Serialize;

use super::Heading;
use super::share::Share;
use crate::instruction::{Instruction, group};

/// The counts but `outdated` leave out the special registers.
#[derive(Serialize)]
pub(super) struct Record<'a> {
    run: &'a Run,
    instructions: usize,
    forms: usize,
    executes: Share,
    validated: Share,
    outdated: usize,
    others: Vec<Shortfall<'a>>,
}

/// The forms that are not validated, for one reason.
#[derive(Serialize)]
struct Shortfall<'a> {
    headings: Vec<Heading<'a>>,
    forms: usize,
    outcome: Outcome,
    reason: &'a str,
}

pub(super) fn runs<'a>(all: &[Instruction<'a>], manual: &'a Manual) -> Vec<Record<'a>> {
    let proofs = all.iter().flat_map(|instruction| {
        instruction
            .forms
            .iter()
            .filter_map(move |form| Some((instruction, form.proof.as_deref()?)))
    });
    let runs = group(proofs, |(_, proof)| &*proof.run)
        .into_iter()
        .sorted_by_key(|&(run, _)| run);
    runs.map(|(run, proofs)| record(run, &proofs, manual))
        .collect()
}

fn record<'a>(
    run: &'a Run,
    proofs: &[(&Instruction<'a>, &'a Proof)],
    manual: &'a Manual,
) -> Record<'a> {
    let sections = proofs
        .chunk_by(|a, b| std::ptr::eq(a.0, b.0))
        .filter(|section| !section[0].0.is_register())
        .collect_vec();
    let share = |least: Evidence| {
        let count = |section: &&[(_, &Proof)]| {
            (
                section
                    .iter()
                    .filter(|(_, proof)| proof.evidence() >= Some(least))
                    .count(),
                section.len(),
            )
        };
        Share::of(&sections.iter().map(count).collect_vec())
    };
    let short = proofs.iter().filter_map(|&(instruction, proof)| {
        Some((
            (proof.outcome, proof.reason.as_deref()?),
            instruction.section,
        ))
    });
    let others = group(short, |&(why, _)| why)
        .into_iter()
        .map(|((outcome, reason), forms)| Shortfall {
            headings: forms
                .iter()
                .unique_by(|(_, section)| &section.names)
                .map(|(_, section)| Heading::of(section, manual))
                .collect(),
            forms: forms.len(),
            outcome,
            reason,
        });
    Record {
        run,
        instructions: sections.len(),
        forms: sections.iter().map(|section| section.len()).sum(),
        executes: share(Evidence::Executes),
        validated: share(Evidence::Validated),
        outdated: proofs.iter().filter(|(_, proof)| proof.outdated).count(),
        others: others.collect(),
    }
}
