//! The answer to `--needs` and `--not-target`, which starts with what is new in each instruction.

use std::io::Write;

use anyhow::Result;
use itertools::Itertools;
use ptxgen::database::Database;
use ptxgen_check::diff::Baseline;
use ptxgen_isa_model::{Isa, Manual};
use ptxgen_isa_store::store::Selection;

use super::table;
use crate::gains;
use crate::output::{BOLD, DIM, write_wrapped};

/// The targets that must lack what is selected, if the selection compares targets.
pub fn baseline(selection: &Selection, manual: &Manual) -> Option<Baseline> {
    let inherited = selection
        .needs
        .iter()
        .flat_map(|&target| manual.targets.bases(target));
    let targets = inherited.chain(selection.not_targets.clone()).collect_vec();
    let version = selection.version.filter(|_| selection.needs.is_none());
    (!targets.is_empty()).then_some(Baseline { targets, version })
}

pub fn write(
    out: &mut impl Write,
    answer: &Isa,
    selection: &Selection,
    baseline: &Baseline,
    database: &Database,
    all: bool,
) -> Result<()> {
    let forms = answer.candidates().collect_vec();
    let whole = database.load_opcodes(
        &forms
            .iter()
            .map(|form| form.spelling.opcode())
            .dedup()
            .collect_vec(),
    )?;
    let gains = baseline.gains(&forms, &whole);
    let conditions = [
        selection.needs.map(|target| format!("need {target}")),
        selection.target.map(|target| format!("are on {target}")),
        (!selection.not_targets.is_empty())
            .then(|| format!("are not on {}", selection.not_targets.iter().join(" or "))),
    ];
    let (totals, version) = (gains::totals(&gains), answer.manual.version);
    let conditions = conditions.iter().flatten().join(" and ");
    write_wrapped(
        out,
        "",
        &format!("{BOLD}Forms of PTX ISA {version} that {conditions}{BOLD:#}: {totals}."),
    )?;
    writeln!(out)?;
    gains::write(out, &gains, &answer.manual, all)?;
    writeln!(out)?;
    if all || gains.len() == 1 || forms.len() <= table::SHORT_ANSWER {
        table::write(out, answer, selection.needs.or(selection.target), all)?;
    } else {
        let hint = "Add --opcode NAME for one instruction's forms, or --all for all. --format plain lists each spelling.";
        write_wrapped(out, "", &format!("{DIM}{hint}{DIM:#}"))?;
    }
    Ok(())
}
