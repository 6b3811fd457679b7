//! Writes what a generator returns, or checks that it is already there.
//!
//! An output replaces only a file whose first line is its marker, or that its ledger lists with the file's
//! hash. It deletes such a file only if its ledger lists it.

mod apply;
mod error;
mod files;
mod ledger;
mod marker;
mod names;
mod plan;
#[cfg(test)]
mod tests;

use std::path::Path;

use itertools::Itertools;

pub use error::OutputError;
pub use files::Files;
pub use plan::{Difference, State};

/// How `folder` differs from the outputs. Writes nothing.
pub fn check(folder: &Path, outputs: &[Files]) -> Result<Vec<Difference>, OutputError> {
    outputs
        .iter()
        .map(|files| Ok(plan::Plan::new(folder, files)?.differences))
        .flatten_ok()
        .collect()
}

/// Brings `folder` up to date with the outputs, and returns what differed.
///
/// If a file is in the way or the disk fills, every file stays as it was.
pub fn write(folder: &Path, outputs: &[Files]) -> Result<Vec<Difference>, OutputError> {
    std::fs::create_dir_all(folder).map_err(OutputError::io("create the folder", folder))?;
    // Two runs take turns, where the system can lock a folder.
    let _lock = std::fs::File::open(folder)
        .ok()
        .filter(|handle| handle.lock().is_ok());
    let plans: Vec<_> = outputs
        .iter()
        .map(|files| plan::Plan::new(folder, files))
        .try_collect()?;
    let foreign = plans
        .iter()
        .flat_map(|plan| &plan.differences)
        .filter(|found| found.state == State::Foreign);
    let foreign = foreign.map(|found| folder.join(&found.path)).collect_vec();
    if !foreign.is_empty() {
        return Err(OutputError::Foreign(foreign));
    }
    apply::apply(folder, &plans)?;
    Ok(plans
        .into_iter()
        .flat_map(|plan| plan.differences)
        .collect())
}
