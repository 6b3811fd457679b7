//! The native-or-emulated table of the matrix instructions.

use itertools::Itertools;
use ptxgen_isa_model::{Form, Lowering, Manual, Target};
use serde::Serialize;

use super::Heading;
use crate::instruction::{Instruction, group};

#[derive(Serialize)]
pub(super) struct Matrix<'a> {
    heading: Heading<'a>,
    /// Targets on which every row has the same class share a column.
    columns: Vec<String>,
    rows: Vec<Row>,
    unmeasured: usize,
}

#[derive(Serialize)]
struct Row {
    forms: usize,
    cells: Vec<Option<Cell>>,
    spellings: Vec<String>,
}

#[derive(Serialize)]
struct Cell {
    class: ptxgen_isa_model::LoweringClass,
    /// The least and the greatest number of machine instructions.
    least: u32,
    most: u32,
}

pub(super) fn matrices<'a>(all: &[Instruction<'a>], manual: &'a Manual) -> Vec<Matrix<'a>> {
    let is_matrix = |instruction: &&Instruction<'_>| {
        instruction.section.is_matrix() && !instruction.forms.is_empty()
    };
    all.iter()
        .filter(is_matrix)
        .map(|instruction| matrix(instruction, manual))
        .collect()
}

fn matrix<'a>(instruction: &Instruction<'a>, manual: &'a Manual) -> Matrix<'a> {
    let on = |form: &'a Form, target: &Target| -> Option<&'a Lowering> {
        form.lowering.as_ref()?.get(target)
    };
    let class = |form, target: &Target| on(form, target).map(|lowering| lowering.class);
    let (measured, unmeasured): (Vec<&Form>, Vec<_>) = instruction
        .forms
        .iter()
        .partition(|form| form.lowering.is_some());
    let targets = manual.targets.iter().map(|info| info.target);
    let targets = targets
        .filter(|target| measured.iter().any(|form| on(form, target).is_some()))
        .collect_vec();
    let rows = group(measured, |form| {
        targets
            .iter()
            .map(|target| class(form, target))
            .collect_vec()
    });
    let columns = group(targets, |target| {
        rows.iter()
            .map(|(_, forms)| class(forms[0], target))
            .collect_vec()
    });
    let spell = instruction.speller();
    let row = |(_, forms): &(_, Vec<&'a Form>)| {
        let cell = |(_, targets): &(_, Vec<Target>)| {
            let counts = forms
                .iter()
                .cartesian_product(targets)
                .filter_map(|(form, target)| on(form, target));
            let (least, most) = counts
                .map(|lowering| lowering.count)
                .minmax()
                .into_option()?;
            Some(Cell {
                class: class(forms[0], &targets[0])?,
                least,
                most,
            })
        };
        Row {
            forms: forms.len(),
            cells: columns.iter().map(cell).collect(),
            spellings: spell(forms),
        }
    };
    Matrix {
        heading: Heading::of(instruction.section, manual),
        columns: columns
            .iter()
            .map(|(_, targets)| targets.iter().join(", "))
            .collect(),
        rows: rows.iter().map(row).collect(),
        unmeasured: unmeasured.len(),
    }
}
