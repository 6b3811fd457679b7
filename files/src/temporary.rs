//! Temporary files and folders that a later run deletes if their own run is killed.
//!
//! A run holds a lock on each for as long as it needs it, and the system releases the locks of a
//! killed run. So a temporary that can be locked has been abandoned. Where the system has no locks,
//! nothing counts as abandoned.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Once;

use tempfile::{Builder, NamedTempFile, TempDir};

/// A temporary's name is this, some random characters, and [`SUFFIX`].
const PREFIX: &str = ".ptxgen-";
const SUFFIX: &str = ".unfinished";

/// A new file in the folder of `place`, to be written and then renamed to `place`. It has the
/// permissions of any new file. What killed runs left in that folder is deleted first.
pub(crate) fn file_beside(place: &Path) -> io::Result<NamedTempFile> {
    let place = std::path::absolute(place)?;
    let folder = place.parent().unwrap_or(&place);
    delete_abandoned(folder);
    loop {
        let file = builder().make_in(folder, |path| File::create_new(path))?;
        if claim(file.as_file(), file.path())? {
            return Ok(file);
        }
    }
}

/// A new file of exactly this name, which no later run deletes.
pub(crate) fn file_at(path: &Path) -> io::Result<NamedTempFile> {
    Builder::new()
        .prefix(path.file_name().unwrap_or_default())
        .rand_bytes(0)
        .make_in(path.parent().unwrap_or(path), |path| File::create_new(path))
}

/// A folder among the system's temporary files. Dropping it deletes it.
#[derive(Debug)]
pub struct Folder {
    folder: TempDir,
    _lock: Option<File>,
}

impl Folder {
    /// The first call in a run deletes the folders that killed runs left.
    pub fn new() -> io::Result<Self> {
        static CLEANED: Once = Once::new();
        let parent = std::env::temp_dir();
        CLEANED.call_once(|| delete_abandoned(&parent));
        Self::new_in(&parent)
    }

    fn new_in(parent: &Path) -> io::Result<Self> {
        loop {
            let folder = builder().tempdir_in(parent)?;
            // Some systems cannot open a folder.
            let lock = File::open(folder.path()).ok();
            let is_ours = match &lock {
                Some(lock) => claim(lock, folder.path())?,
                None => folder.path().try_exists()?,
            };
            if is_ours {
                return Ok(Self {
                    folder,
                    _lock: lock,
                });
            }
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn builder() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(PREFIX).suffix(SUFFIX);
    builder
}

/// Locks a new temporary. Returns false if another run took it for abandoned before it was locked.
fn claim(handle: &File, path: &Path) -> io::Result<bool> {
    // Where this fails, no other run can take the lock either.
    let _ = handle.lock();
    path.try_exists()
}

/// Cleaning up is a courtesy, so a failure is no error.
fn delete_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if name.starts_with(PREFIX) && name.ends_with(SUFFIX) {
            let _ = delete_unless_locked(&entry.path());
        }
    }
}

fn delete_unless_locked(path: &Path) -> io::Result<()> {
    let kind = fs::symlink_metadata(path)?.file_type();
    if !kind.is_file() && !kind.is_dir() {
        return Ok(());
    }
    let handle = File::open(path)?;
    handle.try_lock()?;
    if kind.is_dir() {
        fs::remove_dir_all(path)
    } else {
        fs::remove_file(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_deleted_only_when_no_run_holds_it() {
        let folder = tempfile::tempdir().unwrap();
        let place = folder.path().join("place");
        let others = [".ptxgen-rust", "notes.unfinished"].map(|name| folder.path().join(name));
        for path in &others {
            fs::write(path, "not a temporary").unwrap();
        }
        let in_use = file_beside(&place).unwrap();
        // A kill closes the file and does not delete it.
        let (_, abandoned) = file_beside(&place).unwrap().keep().unwrap();
        assert!(abandoned.exists());

        file_beside(&place).unwrap().persist(&place).unwrap();
        assert!(!abandoned.exists());
        assert!(in_use.path().exists() && others.iter().all(|path| path.exists()));
    }

    #[cfg(unix)]
    #[test]
    fn a_folder_is_deleted_only_when_no_run_holds_it() {
        let parent = tempfile::tempdir().unwrap();
        let in_use = Folder::new_in(parent.path()).unwrap();
        let abandoned = Folder::new_in(parent.path()).unwrap().folder.keep();
        fs::write(abandoned.join("module.ptx"), "").unwrap();

        delete_abandoned(parent.path());
        assert!(in_use.path().exists() && !abandoned.exists());
    }
}
