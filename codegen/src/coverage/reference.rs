//! One row for each instruction and special register.

use itertools::Itertools;
use ptxgen_isa_model::{Manual, Target, Version};
use serde::Serialize;

use super::{Heading, floors};
use crate::instruction::Instruction;
use crate::rust;

#[derive(Serialize)]
pub(super) struct Page<'a> {
    instructions: Vec<Row<'a>>,
    registers: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    heading: Heading<'a>,
    syntax: Vec<String>,
    category: &'a str,
    since: Option<Version>,
    least_targets: Vec<Target>,
    summary: Option<&'a str>,
    /// The named function of its shortest spelling that has one.
    function: Option<String>,
}

pub(super) fn page<'a>(all: &[Instruction<'a>], manual: &'a Manual) -> Page<'a> {
    let rows = |registers| {
        all.iter()
            .filter(|instruction| instruction.is_register() == registers)
            .map(|instruction| row(instruction, manual))
            .collect()
    };
    Page {
        instructions: rows(false),
        registers: rows(true),
    }
}

fn row<'a>(instruction: &Instruction<'a>, manual: &'a Manual) -> Row<'a> {
    let (section, floors) = (instruction.section, instruction.floors());
    let syntax = if instruction.is_register() {
        let types = instruction
            .forms
            .iter()
            .filter_map(|form| form.signature.operands.first());
        let vector = |count| {
            if count > 1 {
                format!(".v{count}")
            } else {
                String::new()
            }
        };
        types
            .map(|value| format!("{}.{}", vector(value.count), value.value_type))
            .unique()
            .collect()
    } else {
        section
            .rules
            .iter()
            .map(ToString::to_string)
            .unique()
            .collect()
    };
    let strict = instruction
        .forms
        .iter()
        .filter(|form| form.disposition == ptxgen_isa_model::Disposition::Strict);
    Row {
        heading: Heading::of(section, manual),
        syntax,
        category: &section.category,
        since: floors.first_version(),
        least_targets: floors::least_targets(&floors, &manual.targets),
        summary: section.summary.as_deref(),
        function: strict
            .min_by_key(|form| form.spelling.as_str().len())
            .and_then(|form| rust::function_path(form)),
    }
}
