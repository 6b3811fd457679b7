//! Measures floors, and stores them.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use ptxgen_files::cache_folder;
use ptxgen_isa_model::{Assembler, Form, Manual, Version};
use ptxgen_isa_store::measurements::{Arrival, Record};
use ptxgen_measure::verify::{Measurement, assembler, find_operands};
use ptxgen_ptxas::Ptxas;
use serde::Serialize;

use super::request::VerifyRequest;
use crate::database::Database;
use crate::{Answer, Error, Ptxgen};

/// What a ptxas found. Each number counts candidates.
#[derive(Debug, Serialize)]
pub struct FloorsRun {
    pub release: String,
    pub ptxas: PathBuf,
    /// The newest version that ptxas knows, if the manual has later ones.
    pub stops_at: Option<Version>,
    /// The candidates that exist only where this ptxas does not reach.
    pub too_new: usize,
    pub already_measured: usize,
    /// The unreviewed candidates that ptxas takes with none of the operand types that were tried.
    pub without_operands: usize,
    /// What went into the database, unless nothing was left to measure.
    pub stored: Option<StoredFloors>,
}

#[derive(Debug, Serialize)]
pub struct StoredFloors {
    pub database: PathBuf,
    /// How many steps came from an interrupted run.
    pub resumed_steps: usize,
    pub measured: usize,
    pub assemble: usize,
    pub do_not_compile: usize,
    pub refused: usize,
    pub changed: usize,
}

impl Ptxgen {
    /// Measures the floors of candidates, and stores them.
    pub fn verify_floors(&self, request: &VerifyRequest) -> Result<Answer<FloorsRun>, Error> {
        self.answer(|database| verify(request, &database.writable()))
    }
}

fn verify(request: &VerifyRequest, database: &Database) -> Result<FloorsRun> {
    let ptxas = &Ptxas::find(request.ptxas.as_deref())?;
    let isa = request.load(database)?;
    let assembler = assembler(ptxas, &isa.manual)?;
    let (known, unknown): (Vec<&Form>, Vec<_>) = isa
        .candidates()
        .partition(|form| can_judge(&assembler, form));
    let (open, done): (Vec<&Form>, Vec<_>) = known
        .into_iter()
        .partition(|form| request.force || !is_done(&assembler, form));
    let (reviewed, guessed): (Vec<&Form>, Vec<_>) =
        open.into_iter().partition(|form| form.contract.reviewed);
    let found = find_operands((ptxas, &assembler), &isa.manual, &guessed)?;
    let open = reviewed
        .into_iter()
        .chain(found.iter().flatten())
        .collect_vec();
    let newest = assembler.max_version;
    let mut stored = None;
    if !open.is_empty() {
        stored = Some(measure((ptxas, assembler), &isa.manual, &open, database)?);
    }
    Ok(FloorsRun {
        release: ptxas.release().to_owned(),
        ptxas: ptxas.path().to_owned(),
        stops_at: (newest < isa.manual.version).then_some(newest),
        too_new: unknown.len(),
        already_measured: done.len(),
        without_operands: found.iter().filter(|form| form.is_none()).count(),
        stored,
    })
}

fn measure(
    ptxas: (&Ptxas, Assembler),
    manual: &Manual,
    open: &[&Form],
    database: &Database,
) -> Result<StoredFloors> {
    let progress = |stage, done, total| database.notices.step(stage, done, total);
    let measurement = Measurement::new(ptxas, manual, open, cache_folder().as_deref(), &progress);
    let verdicts = open.iter().zip(measurement.run()?);
    let records = verdicts
        .map(|(form, verdict)| Record::of_verdict(form, verdict))
        .collect_vec();
    database.record(manual.version, &records)?;
    let resumed_steps = measurement.journal.resumed();
    measurement.journal.discard();

    let mut judged = open.iter().copied().cloned().collect_vec();
    Arrival::Kept.merge(&records, &mut judged, manual);
    let verdicts = judged.iter().filter_map(|form| form.verdict.as_ref());
    let assemble = verdicts.filter(|verdict| verdict.assembles).count();
    let refused = judged.iter().filter(|form| form.is_refused()).count();
    let pairs = open.iter().zip_eq(&judged);
    Ok(StoredFloors {
        database: database.path().to_owned(),
        resumed_steps,
        measured: judged.len(),
        assemble,
        do_not_compile: judged.len() - assemble - refused,
        refused,
        changed: pairs.filter(|(old, new)| old.floors != new.floors).count(),
    })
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
