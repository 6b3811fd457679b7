//! Measures floors, and stores them.

use anyhow::Result;
use itertools::Itertools;
use ptxgen::database::Database;
use ptxgen::words::counted;
use ptxgen_files::cache_folder;
use ptxgen_isa_model::{Arrival, Assembler, Form, Isa};
use ptxgen_measure::verify::{Measurement, assembler, find_operands};
use ptxgen_ptxas::Ptxas;

use super::Args;
use crate::output;

pub fn run(args: &Args, ptxas: &Ptxas, isa: &Isa, database: &Database) -> Result<()> {
    let assembler = assembler(ptxas, &isa.manual)?;
    let (known, unknown): (Vec<&Form>, Vec<_>) = isa
        .candidates()
        .partition(|form| can_judge(&assembler, form));
    let (open, done): (Vec<&Form>, Vec<_>) = known
        .into_iter()
        .partition(|form| args.force || !is_done(&assembler, form));
    let mut lines = vec![format!(
        "ptxas {} at {}",
        ptxas.release(),
        ptxas.path().display()
    )];
    if assembler.max_version < isa.manual.version {
        let (newest, left) = (assembler.max_version, counted(unknown.len(), "form"));
        lines.push(format!(
            "It knows PTX up to {newest}, so it leaves later versions and {left} unjudged."
        ));
    }
    if !done.is_empty() {
        let done = counted(done.len(), "candidate");
        lines.push(format!(
            "{done} had been measured by this ptxas or a newer one; --force measures them again."
        ));
    }
    let (reviewed, guessed): (Vec<&Form>, Vec<_>) =
        open.into_iter().partition(|form| form.contract.reviewed);
    let found = find_operands((ptxas, &assembler), &isa.manual, &guessed)?;
    let untaken = found.iter().filter(|form| form.is_none()).count();
    if untaken > 0 {
        lines.push(format!(
            "It takes {} with none of the operand types that were tried, which is no verdict on them.",
            counted(untaken, "unreviewed candidate")
        ));
    }
    let open = reviewed
        .into_iter()
        .chain(found.iter().flatten())
        .collect_vec();
    if !open.is_empty() {
        let progress = |stage, done, total| database.notices.step(stage, done, total);
        let measurement = Measurement::new(
            (ptxas, assembler),
            &isa.manual,
            &open,
            cache_folder().as_deref(),
            &progress,
        );
        let records = measurement.run()?;
        database.record(isa.manual.version, &records)?;
        if measurement.journal.resumed() > 0 {
            lines.push(format!(
                "Resumed after {}.",
                counted(measurement.journal.resumed(), "finished step")
            ));
        }
        measurement.journal.discard();
        let mut judged = open.iter().copied().cloned().collect_vec();
        Arrival::Kept.merge(&records, &mut judged, &isa.manual);
        lines.push(summary(&open, &judged));
        lines.push(format!("Wrote {}.", database.path().display()));
    }
    Ok(output::print_line(&lines.join("\n"))?)
}

/// Whether the manual gives the candidate somewhere that the assembler knows.
fn can_judge(assembler: &Assembler, form: &Form) -> bool {
    let mut cells = form.documented.iter().peekable();
    cells.peek().is_none()
        || cells.any(|(target, floor)| {
            floor.min <= assembler.max_version && assembler.targets.contains(&target)
        })
}

fn is_done(assembler: &Assembler, form: &Form) -> bool {
    form.verdict
        .as_ref()
        .map(|verdict| &verdict.assembler)
        .is_some_and(|earlier| {
            earlier.max_version > assembler.max_version
                || (earlier.release == assembler.release
                    && earlier.max_version == assembler.max_version)
        })
}

fn summary(before: &[&Form], after: &[Form]) -> String {
    let assembles = after
        .iter()
        .filter(|form| {
            form.verdict
                .as_ref()
                .is_some_and(|verdict| verdict.assembles)
        })
        .count();
    let refused = after.iter().filter(|form| form.is_refused()).count();
    let changed = before
        .iter()
        .zip_eq(after)
        .filter(|(before, after)| before.floors != after.floors)
        .count();
    format!(
        "Measured {}: {assembles} assemble, {} do not compile, {refused} are refused everywhere. \
         The floors of {changed} changed.",
        counted(after.len(), "candidate"),
        after.len() - assembles - refused,
    )
}
