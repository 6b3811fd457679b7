//! Writes what a generator returns, or checks that it is already there.
//!
//! An output keeps a ledger of the hash of each file that it wrote. It replaces or deletes only a file
//! that still has that hash.

mod apply;
mod difference;
mod error;
mod files;
mod ledger;
mod marker;
mod names;
mod plan;
mod released;
#[cfg(test)]
mod tests;
pub mod workspace;

use std::path::{Component, Path};
use std::{fs, io};

use itertools::Itertools;

pub use difference::{Difference, State};
pub use error::OutputError;
pub use files::Files;

use ledger::Ledger;
use names::{Stage, staged_path};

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
    write_unless(folder, outputs, State::is_in_the_way)
}

/// Does what [`write`] does, and also replaces or deletes a file that is in the way, but never a link or a folder.
pub fn overwrite(folder: &Path, outputs: &[Files]) -> Result<Vec<Difference>, OutputError> {
    write_unless(folder, outputs, |state| state == State::Obstacle)
}

fn write_unless(
    folder: &Path,
    outputs: &[Files],
    is_refused: impl Fn(State) -> bool,
) -> Result<Vec<Difference>, OutputError> {
    fs::create_dir_all(folder).map_err(OutputError::io("create the folder", folder))?;
    // Two runs take turns, where the system can lock a folder.
    let lock = fs::File::open(folder);
    if let Ok(handle) = &lock {
        let _ = handle.lock();
    }
    let plans: Vec<_> = outputs
        .iter()
        .map(|files| plan::Plan::new(folder, files))
        .try_collect()?;
    let refused = plans
        .iter()
        .flat_map(|plan| &plan.differences)
        .filter(|found| is_refused(found.state))
        .map(|found| (folder.join(&found.path), found.state))
        .collect_vec();
    if !refused.is_empty() {
        return Err(OutputError::InTheWay(refused));
    }
    apply::apply(folder, &plans)?;
    Ok(plans
        .into_iter()
        .flat_map(|plan| plan.differences)
        .collect())
}

/// Whether an output has a ledger in `folder`, or was killed as it wrote its first.
pub fn has_ledger(folder: &Path, output: &str) -> bool {
    let ledger = Ledger::path(output);
    let interim = staged_path(&ledger, Stage::Interim);
    folder.join(ledger).is_file() || folder.join(interim).is_file()
}

/// Whether `folder` does not exist yet, or holds nothing but the `ignored` names.
pub fn is_empty(folder: &Path, ignored: &[&str]) -> Result<bool, OutputError> {
    let unusable = |source| OutputError::NoFolder {
        path: folder.to_owned(),
        source,
    };
    // `new/..` does not exist either, but is the present folder as soon as `new` has been made.
    let goes_up = |part: &&Path| part.components().next_back() == Some(Component::ParentDir);
    if let Some(part) = folder.ancestors().find(goes_up) {
        fs::metadata(part).map_err(unusable)?;
    }
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(true),
        entries => entries.map_err(unusable)?,
    };
    for entry in entries {
        let name = entry.map_err(unusable)?.file_name();
        if !ignored.iter().any(|ignored| name == *ignored) {
            return Ok(false);
        }
    }
    Ok(true)
}
