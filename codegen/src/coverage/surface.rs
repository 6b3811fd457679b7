//! Every instruction's forms, counted by disposition and by evidence.

use std::collections::BTreeMap;

use itertools::Itertools;
use ptxgen_isa_model::{Disposition, Evidence, Form, Manual, describe};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Heading;
use crate::instruction::{Instruction, group};

#[derive(Serialize)]
pub(super) struct Page<'a> {
    instructions: usize,
    spellings: usize,
    totals: Tally,
    registers: Tally,
    categories: Vec<Category<'a>>,
}

#[derive(Serialize)]
struct Category<'a> {
    name: &'a str,
    tally: Tally,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    heading: Heading<'a>,
    tally: Tally,
    floors: String,
    /// Why some forms are raw-only or out of scope.
    reasons: Vec<Reason<'a>>,
    /// Whether the section describes notation, and so has no rules.
    notation: bool,
}

#[derive(Serialize)]
struct Reason<'a> {
    disposition: Disposition,
    forms: usize,
    why: &'a str,
}

/// Each word with its count, in the words' own order.
#[derive(Serialize)]
struct Tally {
    forms: usize,
    dispositions: Vec<(Disposition, usize)>,
    evidence: Vec<(Evidence, usize)>,
}

impl Tally {
    fn of(forms: &[&Form]) -> Self {
        let mut tally = Self::sum([]);
        for form in forms {
            tally.forms += 1;
            tally.dispositions[form.disposition as usize].1 += 1;
            tally.evidence[form.evidence() as usize].1 += 1;
        }
        tally
    }

    fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self {
            forms: 0,
            dispositions: Disposition::ALL.iter().map(|&word| (word, 0)).collect(),
            evidence: Evidence::ALL.iter().map(|&word| (word, 0)).collect(),
        };
        for part in parts {
            sum.forms += part.forms;
            for (total, (_, count)) in sum.dispositions.iter_mut().zip(&part.dispositions) {
                total.1 += count;
            }
            for (total, (_, count)) in sum.evidence.iter_mut().zip(&part.evidence) {
                total.1 += count;
            }
        }
        sum
    }
}

pub(super) fn page<'a>(all: &[Instruction<'a>], manual: &'a Manual) -> Page<'a> {
    let rows = all
        .iter()
        .map(|instruction| (instruction, row(instruction, manual)))
        .collect_vec();
    let total = |registers| {
        Tally::sum(
            rows.iter()
                .filter(|(instruction, _)| instruction.is_register() == registers)
                .map(|(_, row)| &row.tally),
        )
    };
    let (totals, registers) = (total(false), total(true));
    let category = |(name, rows): (&'a str, Vec<(_, Row<'a>)>)| {
        let rows = rows.into_iter().map(|(_, row)| row).collect_vec();
        Category {
            name,
            tally: Tally::sum(rows.iter().map(|row| &row.tally)),
            rows,
        }
    };
    let instructions = || all.iter().filter(|instruction| !instruction.is_register());
    let spellings: FxHashSet<_> = instructions()
        .flat_map(|instruction| &instruction.forms)
        .map(|form| &form.spelling)
        .collect();
    Page {
        instructions: instructions().count(),
        spellings: spellings.len(),
        totals,
        registers,
        categories: group(rows, |(instruction, _)| {
            instruction.section.category.as_str()
        })
        .into_iter()
        .map(category)
        .collect(),
    }
}

fn row<'a>(instruction: &Instruction<'a>, manual: &'a Manual) -> Row<'a> {
    let mut reasons: BTreeMap<_, usize> = BTreeMap::new();
    for form in instruction
        .forms
        .iter()
        .filter(|form| form.disposition >= Disposition::RawOnly)
    {
        *reasons
            .entry((form.disposition, form.reason.as_deref().unwrap_or_default()))
            .or_default() += 1;
    }
    Row {
        heading: Heading::of(instruction.section, manual),
        tally: Tally::of(&instruction.forms),
        floors: describe::floors(&instruction.floors(), manual),
        reasons: reasons
            .into_iter()
            .map(|((disposition, why), forms)| Reason {
                disposition,
                forms,
                why,
            })
            .collect(),
        notation: instruction.section.rules.is_empty(),
    }
}
