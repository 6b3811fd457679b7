//! The files of GPU results have a line for each run, and under it lines for its groups of forms.

use std::collections::BTreeMap;
use std::sync::Arc;

use ptxgen_isa_model::{Form, Run};

use super::text::{LineResult, Snapshot, SnapshotError, fields, grouped_lines, one_field};

/// How a run's line starts.
const RUN: &str = "run\t";

/// The runs of one file.
pub(super) fn read(
    snapshot: &Snapshot<'_>,
    file: &'static str,
) -> Result<Vec<Arc<Run>>, SnapshotError> {
    let mut runs = Vec::new();
    snapshot.each_line(file, |line| {
        if line.starts_with(RUN) {
            runs.push(read_run(line)?);
        }
        Ok(())
    })?;
    Ok(runs)
}

fn read_run(line: &str) -> LineResult<Arc<Run>> {
    let [_, date, device, driver, target] = fields(line)?;
    Ok(Arc::new(Run {
        date: date.to_owned(),
        device: device.to_owned(),
        driver: driver.to_owned(),
        target: target.parse()?,
    }))
}

/// The lines of the candidates that have a run. `rests_of` is as in [`grouped_lines`].
pub(super) fn lines_by_run(
    candidates: &[&Form],
    run_of: impl Fn(&Form) -> Option<&Arc<Run>>,
    rests_of: impl Fn(&Form) -> Vec<String>,
) -> String {
    let mut by_run: BTreeMap<&Run, Vec<&Form>> = BTreeMap::new();
    for &form in candidates {
        if let Some(run) = run_of(form) {
            by_run.entry(run).or_default().push(form);
        }
    }
    let mut text = String::new();
    for (run, forms) in by_run {
        text += &run_line(run);
        text += &grouped_lines(forms, &rests_of);
    }
    text
}

pub(super) fn run_line(run: &Run) -> String {
    let [date, device, driver] = [&run.date, &run.device, &run.driver].map(|text| one_field(text));
    format!("{RUN}{date}\t{device}\t{driver}\t{}\n", run.target)
}

/// Gives `read` each line of a file but the runs' lines, with the run that stands above it.
pub(super) fn each_line_by_run(
    snapshot: &Snapshot<'_>,
    file: &'static str,
    mut read: impl FnMut(&Arc<Run>, &str) -> LineResult,
) -> Result<(), SnapshotError> {
    let mut latest = None;
    snapshot.each_line(file, |line| {
        if line.starts_with(RUN) {
            latest = Some(read_run(line)?);
            return Ok(());
        }
        read(latest.as_ref().ok_or("no run stands above it")?, line)
    })
}
