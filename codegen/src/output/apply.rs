//! Carries out plans. Every new file is first written beside its place, and only then are they all
//! renamed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::error::OutputError;
use super::files::Contents;
use super::ledger::Ledger;
use super::names::{LEDGER_PREFIX, STAGED_SUFFIX};
use super::plan::{Plan, State};

pub(super) fn apply(folder: &Path, plans: &[Plan<'_>]) -> Result<(), OutputError> {
    let mut staged = Staged {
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
    } in plans
    {
        // The ledger lists both the old files and the new until the end, so a killed run disowns
        // neither.
        let (ledger, ledger_changes) = (
            folder.join(Ledger::path(&files.owner())),
            old_ledger != new_ledger,
        );
        if let Some(text) = old_ledger
            .union(new_ledger)
            .text(files.output())
            .filter(|_| ledger_changes)
        {
            staged.add(ledger.clone(), ".both", &Contents::of_text(text))?;
        }
        // The ledger sorts before the files that it lists, and must outlast them.
        let (for_ledger, for_files): (Vec<_>, Vec<_>) = differences
            .iter()
            .partition(|found| folder.join(&found.path) == ledger);
        for found in for_files {
            match files.contents_of(&found.path) {
                Some(file) => staged.add(folder.join(&found.path), "", file)?,
                None => stale.push(folder.join(&found.path)),
            }
        }
        match new_ledger.text(files.output()) {
            Some(text) if ledger_changes || !for_ledger.is_empty() => {
                staged.add(ledger, "", &Contents::of_text(text))?
            }
            None if for_ledger.iter().any(|found| found.state == State::Stale) => {
                stale.push(ledger)
            }
            _ => {}
        }
    }
    // What a killed run left under a staged name has just been written anew, and is no longer
    // stale.
    stale.retain(|path| !staged.files.iter().any(|file| file.path == *path));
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
struct Staged<'a> {
    folder: &'a Path,
    files: Vec<StagedFile>,
    /// Where the files belong, including one that could not be written. Folders may have been made
    /// for them.
    places: Vec<PathBuf>,
}

struct StagedFile {
    /// Under the folder as the caller named it, whereas the path of `temporary` is absolute.
    path: PathBuf,
    temporary: TempPath,
}

impl Staged<'_> {
    fn add(&mut self, place: PathBuf, tag: &str, contents: &Contents) -> Result<(), OutputError> {
        let parent = place.parent().unwrap_or(self.folder);
        let name = place.file_name().unwrap_or_default().to_string_lossy();
        let staged_name = format!(".{name}{tag}{STAGED_SUFFIX}");
        let path = parent.join(&staged_name);
        fs::create_dir_all(parent).map_err(OutputError::io("create the folder", parent))?;
        self.places.push(place.clone());
        // There is one only after a killed run.
        fs::remove_file(&path).ok();
        let temporary = write_temporary(parent, &staged_name, contents)
            .map_err(OutputError::io("write", &place))?;
        self.files.push(StagedFile { path, temporary });
        Ok(())
    }

    fn rename_all(&mut self) -> Result<(), OutputError> {
        for (file, place) in self.files.drain(..).zip(&self.places) {
            file.temporary
                .persist(place)
                .map_err(|failure| OutputError::io("replace", place)(failure.error))?;
        }
        self.places.clear();
        Ok(())
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        // The files delete themselves, which may leave their folders empty.
        self.files.clear();
        for place in &self.places {
            prune(self.folder, place);
        }
    }
}

/// The name has no random part, so that the next run finds what a killed one left. The file is
/// closed, since there may be more of them than can be open at once.
fn write_temporary(parent: &Path, name: &str, contents: &Contents) -> io::Result<TempPath> {
    let mut file = tempfile::Builder::new()
        .prefix(name)
        .rand_bytes(0)
        .make_in(parent, |path| File::create_new(path))?;
    file.as_file_mut().write_all(&contents.bytes)?;
    if let Some(permissions) = &contents.permissions {
        file.as_file().set_permissions(permissions.clone())?;
    }
    Ok(file.into_temp_path())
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
