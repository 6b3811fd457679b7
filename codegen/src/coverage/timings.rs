//! The timings of each chip, and why some instructions have none.

use std::collections::BTreeSet;

use itertools::Itertools;
use ptxgen_isa_model::timing::{Figure, MemoryLevel};
use ptxgen_isa_model::{Disposition, Form, Manual, Run, Target};
use serde::Serialize;

use super::Heading;
use crate::instruction::{Instruction, group};

const FAILED_CHECK: &str = "ptxas removes or rewrites its repeated statements, so no benchmark passed the check of its machine code.";

#[derive(Serialize)]
pub(super) struct Chip<'a> {
    name: Target,
    runs: BTreeSet<&'a Run>,
    forms: usize,
    timed: Vec<Timed<'a>>,
    untimed: Vec<Untimed<'a>>,
}

#[derive(Serialize)]
struct Timed<'a> {
    heading: Heading<'a>,
    is_product: bool,
    has_memory: bool,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    /// Latency, throughput and operations. One that is missing is empty.
    figures: [String; 3],
    memory: Option<MemoryLevel>,
    spellings: Vec<String>,
}

#[derive(Serialize)]
struct Untimed<'a> {
    heading: Heading<'a>,
    why: &'a str,
}

pub(super) fn page<'a>(all: &[Instruction<'a>], manual: &'a Manual) -> Vec<Chip<'a>> {
    let forms = all.iter().flat_map(|instruction| &instruction.forms);
    let chips: BTreeSet<Target> = forms
        .filter_map(|form| form.timing.as_ref())
        .flat_map(|it| it.keys().copied())
        .collect();
    chips
        .into_iter()
        .map(|name| chip(name, all, manual))
        .collect()
}

fn chip<'a>(name: Target, all: &[Instruction<'a>], manual: &'a Manual) -> Chip<'a> {
    let mut chip = Chip {
        name,
        runs: BTreeSet::new(),
        forms: 0,
        timed: Vec::new(),
        untimed: Vec::new(),
    };
    for instruction in all {
        let is_there = |form: &&Form| {
            !form.spelling.is_special_register()
                && form.floors.iter().any(|(it, _)| it.chip() == name)
        };
        let forms = instruction
            .forms
            .iter()
            .copied()
            .filter(is_there)
            .collect_vec();
        let heading = Heading::of(instruction.section, manual);
        let timed = forms
            .iter()
            .filter_map(|&form| Some((form, form.timing_on(name)?)))
            .collect_vec();
        if timed.is_empty() {
            chip.untimed.extend(forms.first().map(|form| Untimed {
                heading,
                why: why_untimed(form, name),
            }));
            continue;
        }
        chip.runs
            .extend(timed.iter().map(|(_, timing)| &*timing.run));
        chip.forms += timed.len();

        let spell = instruction.speller();
        let alike = group(timed.iter().copied(), |(_, it)| {
            (
                [it.latency, it.throughput, it.operations].map(rounded),
                it.memory,
            )
        });
        let rows = alike.into_iter().map(|((figures, memory), forms)| Row {
            figures,
            memory,
            spellings: spell(&forms.iter().map(|&(form, _)| form).collect_vec()),
        });
        chip.timed.push(Timed {
            heading,
            is_product: timed.iter().any(|(_, it)| it.operations.is_some()),
            has_memory: timed.iter().any(|(_, it)| it.memory.is_some()),
            rows: rows.collect(),
        });
    }
    chip
}

fn why_untimed(form: &Form, chip: Target) -> &str {
    let out_of_scope = if form.disposition > Disposition::Generic {
        form.reason.as_deref()
    } else {
        None
    };
    form.why_not_timed(chip)
        .or(out_of_scope)
        .unwrap_or(FAILED_CHECK)
}

/// To two significant digits, so that forms of one cost share a row.
fn rounded(figure: Option<Figure>) -> String {
    let short = figure.and_then(|it| format!("{:.1e}", f64::from(it)).parse::<f64>().ok());
    short.map(|it| it.to_string()).unwrap_or_default()
}
