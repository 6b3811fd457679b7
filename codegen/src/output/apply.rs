//! Carries out plans. Every new file is first written beside its place, and only then are they all
//! renamed.

use std::fs;
use std::path::{Path, PathBuf};

use ptxgen_files::Staged;

use super::error::OutputError;
use super::files::Contents;
use super::ledger::Ledger;
use super::names::{LEDGER_PREFIX, Stage, staged_path};
use super::plan::Plan;

pub(super) fn apply(folder: &Path, plans: &[Plan<'_>]) -> Result<(), OutputError> {
    for path in plans.iter().flat_map(|plan| &plan.leftovers) {
        remove(folder, &folder.join(path))?;
    }
    let mut staged = Batch {
        folder,
        files: Vec::new(),
        places: Vec::new(),
    };
    let mut stale = Vec::new();
    for Plan {
        files,
        differences,
        old_ledger,
        new_ledger,
        ..
    } in plans
    {
        // The ledger lists both the old files and the new until the end, so a killed run disowns
        // neither.
        let (ledger, ledger_changes) = (Ledger::path(&files.owner()), old_ledger != new_ledger);
        if ledger_changes && let Some(text) = old_ledger.union(new_ledger).text(files.output()) {
            staged.add(&ledger, Stage::Interim, &Contents::of_text(text))?;
        }
        // The ledger sorts before the files that it lists, and must outlast them.
        let (for_ledger, for_files): (Vec<_>, Vec<_>) =
            differences.iter().partition(|found| found.path == ledger);
        for found in for_files {
            match files.contents_of(&found.path) {
                Some(file) => staged.add(&found.path, Stage::Final, file)?,
                None => stale.push(folder.join(&found.path)),
            }
        }
        if ledger_changes || !for_ledger.is_empty() {
            match new_ledger.text(files.output()) {
                Some(text) => staged.add(&ledger, Stage::Final, &Contents::of_text(text))?,
                None => stale.push(folder.join(ledger)),
            }
        }
    }
    let (ledgers, stale): (Vec<_>, Vec<_>) = stale.into_iter().partition(|path| is_ledger(path));
    for path in &stale {
        remove(folder, path)?;
    }
    staged.rename_all()?;
    for path in &ledgers {
        remove(folder, path)?;
    }
    Ok(())
}

fn is_ledger(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.to_string_lossy().starts_with(LEDGER_PREFIX))
}

/// Files that wait for their names. Dropping it takes them away.
struct Batch<'a> {
    folder: &'a Path,
    files: Vec<Staged>,
    /// Where the files belong, including one that could not be written. Folders may have been made
    /// for them.
    places: Vec<PathBuf>,
}

impl Batch<'_> {
    fn add(&mut self, path: &str, stage: Stage, contents: &Contents) -> Result<(), OutputError> {
        let place = self.folder.join(path);
        let parent = place.parent().unwrap_or(self.folder);
        fs::create_dir_all(parent).map_err(OutputError::io("create the folder", parent))?;
        self.places.push(place.clone());
        let waiting = self.folder.join(staged_path(path, stage));
        let file = Staged::at(
            &waiting,
            &place,
            &contents.bytes,
            contents.permissions.clone(),
        );
        self.files
            .push(file.map_err(OutputError::io("write", &place))?);
        Ok(())
    }

    fn rename_all(&mut self) -> Result<(), OutputError> {
        for (file, place) in self.files.drain(..).zip(&self.places) {
            file.replace().map_err(OutputError::io("replace", place))?;
        }
        self.places.clear();
        Ok(())
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        // The files delete themselves, which may leave their folders empty.
        self.files.clear();
        for place in &self.places {
            prune(self.folder, place);
        }
    }
}

fn remove(folder: &Path, path: &Path) -> Result<(), OutputError> {
    fs::remove_file(path).map_err(OutputError::io("delete", path))?;
    prune(folder, path);
    Ok(())
}

/// Takes away the folders between `folder` and a deleted file that are now empty.
fn prune(folder: &Path, deleted: &Path) {
    for parent in deleted
        .ancestors()
        .skip(1)
        .take_while(|&parent| parent != folder)
    {
        if fs::remove_dir(parent).is_err() {
            break;
        }
    }
}
