//! Carries out plans. Every new file is first written beside its place, and only then are they all renamed.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::ledger::Ledger;
use super::plan::Plan;
use super::{OutputError, State};

/// What the name of a file ends with until it is renamed.
pub(super) const STAGED: &str = ".ptxgen-new";

pub(super) fn apply(folder: &Path, plans: &[Plan<'_>]) -> Result<(), OutputError> {
    let mut staged = Staged {
        folder,
        renames: VecDeque::new(),
    };
    let mut stale = Vec::new();
    for Plan {
        files,
        differences,
        old_ledger,
        new_ledger,
    } in plans
    {
        // The ledger lists both the old files and the new until the end, so a killed run disowns neither.
        let (ledger, ledger_changes) = (
            folder.join(Ledger::path(files.output())),
            old_ledger != new_ledger,
        );
        if let Some(text) = old_ledger
            .union(new_ledger)
            .text(files.output())
            .filter(|_| ledger_changes)
        {
            staged.add(ledger.clone(), ".both", &text)?;
        }
        // The ledger sorts before the files that it lists, and must outlast them.
        let (for_ledger, for_files): (Vec<_>, Vec<_>) = differences
            .iter()
            .partition(|found| folder.join(&found.path) == ledger);
        for found in for_files {
            match files.get(&found.path) {
                Some(text) => staged.add(folder.join(&found.path), "", text)?,
                None => stale.push(folder.join(&found.path)),
            }
        }
        match new_ledger.text(files.output()) {
            Some(text) if ledger_changes || !for_ledger.is_empty() => {
                staged.add(ledger, "", &text)?
            }
            None if for_ledger.iter().any(|found| found.state == State::Stale) => {
                stale.push(ledger)
            }
            _ => {}
        }
    }
    // What a killed run left under a staged name has just been written anew, and is no longer stale.
    stale.retain(|path| {
        !staged
            .renames
            .iter()
            .any(|(temporary, _)| temporary == path)
    });
    let (ledgers, stale): (Vec<_>, Vec<_>) = stale.into_iter().partition(|path| is_ledger(path));
    stale.iter().try_for_each(|path| remove(folder, path))?;
    staged.rename_all()?;
    ledgers.iter().try_for_each(|path| remove(folder, path))
}

fn is_ledger(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.to_string_lossy().starts_with(super::ledger::PREFIX))
}

/// Files that wait for their names. Dropping it takes them away.
struct Staged<'a> {
    folder: &'a Path,
    renames: VecDeque<(PathBuf, PathBuf)>,
}

impl Staged<'_> {
    fn add(&mut self, place: PathBuf, tag: &str, text: &str) -> Result<(), OutputError> {
        let parent = place.parent().unwrap_or(self.folder);
        let name = place.file_name().unwrap_or_default().to_string_lossy();
        let temporary = parent.join(format!(".{name}{tag}{STAGED}"));
        fs::create_dir_all(parent).map_err(OutputError::io("create the folder", parent))?;
        // There is one only after a killed run.
        fs::remove_file(&temporary).ok();
        self.renames.push_back((temporary.clone(), place.clone()));
        create_whole(parent, &temporary, text).map_err(OutputError::io("write", &place))
    }

    fn rename_all(&mut self) -> Result<(), OutputError> {
        while let Some((temporary, place)) = self.renames.front() {
            fs::rename(temporary, place).map_err(OutputError::io("replace", place))?;
            self.renames.pop_front();
        }
        Ok(())
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        for (temporary, _) in &self.renames {
            fs::remove_file(temporary).ok();
            prune(self.folder, temporary);
        }
    }
}

/// Creates a file. Where the system can, it has no name until it is whole, so that a kill leaves no part of it.
fn create_whole(parent: &Path, path: &Path, text: &str) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use std::os::fd::AsRawFd;

        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

        if let Ok(unnamed) = open(
            parent,
            OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC,
            Mode::from(0o666),
        ) {
            let mut file = fs::File::from(unnamed);
            file.write_all(text.as_bytes())?;
            let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
            if linkat(CWD, handle, CWD, path, AtFlags::SYMLINK_FOLLOW).is_ok() {
                return Ok(());
            }
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = parent;
    fs::File::create_new(path)?.write_all(text.as_bytes())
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
