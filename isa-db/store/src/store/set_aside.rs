//! Measurements that no stored candidate has a place for.

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::Version;
use ptxgen_syntax::Spelling;

use super::error::StoreError;
use super::part::{self, Part};
use super::row::{Id, row};
use super::session::{Session, Wanted, missing_row};
use crate::measurements::{LayoutRun, Measurements, Record};

row! {
    struct SetAsideRow in "set_aside" by (id) {
        id: Id,
        spelling: String,
        signature_id: Id,
        verdict_id: Option<Id>,
        lowerings_id: Option<Id>,
        proof_id: Option<Id>,
        timings_id: Option<Id>,
        layout_run_id: Option<Id>,
        layouts_hash: Option<String>,
        layouts_passed: Option<bool>,
    }
}

/// The records of one ISA version, oldest first.
pub(super) fn read(session: &mut Session<'_>, isa: Version) -> Result<Vec<Record>, StoreError> {
    let rows: Vec<SetAsideRow> = session.select(isa, Wanted::All)?;
    let signatures = part::load(session, isa, rows.iter().map(|row| row.signature_id))?;
    let verdicts = load(session, isa, &rows, |row| row.verdict_id)?;
    let lowerings = load(session, isa, &rows, |row| row.lowerings_id)?;
    let proofs = load(session, isa, &rows, |row| row.proof_id)?;
    let timings = load(session, isa, &rows, |row| row.timings_id)?;
    let layout_runs = load(session, isa, &rows, |row| row.layout_run_id)?;
    let mut records = Vec::new();
    for (index, row) in rows.into_iter().enumerate() {
        let layout_run = match layout_runs[index].clone() {
            Some(run) => Some(LayoutRun {
                run,
                fingerprint: row.layouts_hash.ok_or_else(missing_row)?,
                has_passed: row.layouts_passed.ok_or_else(missing_row)?,
            }),
            None => None,
        };
        records.push(Record {
            spelling: Spelling::new(row.spelling.as_str()),
            signature: signatures.get(row.signature_id)?,
            measured: Measurements {
                verdict: verdicts[index].clone(),
                lowering: lowerings[index].clone(),
                proof: proofs[index].clone(),
                layout_run,
                timing: timings[index].clone(),
            },
        });
    }
    Ok(records)
}

/// Replaces the records of one ISA version.
pub(super) fn write(
    session: &mut Session<'_>,
    isa: Version,
    records: &[Record],
) -> Result<(), StoreError> {
    clear(session, isa)?;
    if records.is_empty() {
        return Ok(());
    }
    let signature_ids = part::intern(session, isa, records.iter().map(|it| &*it.signature))?;
    let verdict_ids = intern(session, isa, records, |it| it.verdict.as_deref())?;
    let lowerings_ids = intern(session, isa, records, |it| it.lowering.as_deref())?;
    let proof_ids = intern(session, isa, records, |it| it.proof.as_deref())?;
    let timings_ids = intern(session, isa, records, |it| it.timing.as_deref())?;
    let run_ids = intern(session, isa, records, |it| {
        Some(&*it.layout_run.as_ref()?.run)
    })?;
    let rows = records.iter().enumerate().map(|(id, record)| {
        let layout_run = record.measured.layout_run.as_ref();
        SetAsideRow {
            id,
            spelling: record.spelling.to_string(),
            signature_id: signature_ids[id],
            verdict_id: verdict_ids[id],
            lowerings_id: lowerings_ids[id],
            proof_id: proof_ids[id],
            timings_id: timings_ids[id],
            layout_run_id: run_ids[id],
            layouts_hash: layout_run.map(|it| it.fingerprint.clone()),
            layouts_passed: layout_run.map(|it| it.has_passed),
        }
    });
    session.insert(isa, rows)
}

pub(super) fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
    session.clear::<SetAsideRow>(isa)
}

/// For each row, the part that one of its columns names.
fn load<P: Part>(
    session: &mut Session<'_>,
    isa: Version,
    rows: &[SetAsideRow],
    id_of: fn(&SetAsideRow) -> Option<Id>,
) -> Result<Vec<Option<Arc<P>>>, StoreError> {
    let parts = part::load(session, isa, rows.iter().filter_map(id_of))?;
    let part_of = |row| id_of(row).map(|id| parts.get(id)).transpose();
    rows.iter().map(part_of).try_collect()
}

/// Stores one kind of measurement, and gives its id for each record that has it.
fn intern<P: Part>(
    session: &mut Session<'_>,
    isa: Version,
    records: &[Record],
    part_of: fn(&Measurements) -> Option<&P>,
) -> Result<Vec<Option<Id>>, StoreError> {
    let parts = records.iter().map(|record| part_of(&record.measured));
    let mut ids = part::intern(session, isa, parts.clone().flatten())?.into_iter();
    Ok(parts.map(|part| part.and_then(|_| ids.next())).collect())
}
