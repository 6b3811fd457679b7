//! Writes files so that a reader finds the old contents or all of the new.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::temporary;

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}", path.display())]
pub struct WriteError {
    pub path: PathBuf,
    pub source: io::Error,
}

/// A file that is written in full, and waits beside its place. Dropping it deletes it.
#[derive(Debug)]
pub struct Staged {
    path: TempPath,
    place: PathBuf,
    /// The open file, whose lock tells other runs that it is not abandoned.
    handle: Option<File>,
}

impl Staged {
    /// Writes `contents` in the folder of `place`, after deleting what killed runs left there.
    pub fn new(place: &Path, contents: &[u8]) -> io::Result<Self> {
        let (mut handle, path) = temporary::file_beside(place)?.into_parts();
        handle.write_all(contents)?;
        Ok(Self {
            path,
            place: place.to_owned(),
            handle: Some(handle),
        })
    }

    /// Writes `contents` at `path`, which must be free, for a caller that finds what a killed run
    /// left by itself. The file is closed, so that any number can wait at once.
    pub fn at(
        path: &Path,
        place: &Path,
        contents: &[u8],
        permissions: Option<Permissions>,
    ) -> io::Result<Self> {
        let (mut handle, path) = temporary::file_at(path)?.into_parts();
        handle.write_all(contents)?;
        if let Some(permissions) = permissions {
            handle.set_permissions(permissions)?;
        }
        Ok(Self {
            path,
            place: place.to_owned(),
            handle: None,
        })
    }

    /// Puts the file in its place, over any file or link that is there.
    pub fn replace(self) -> io::Result<()> {
        Ok(self.path.persist(self.place)?)
    }

    /// Puts the file in its place once it has reached the disk. Returns false if the place is taken.
    pub fn create(self) -> io::Result<bool> {
        if let Some(handle) = &self.handle {
            handle.sync_all()?;
        }
        match self.path.persist_noclobber(self.place) {
            Ok(()) => Ok(true),
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            Err(failure) => Err(failure.error),
        }
    }
}

/// Writes one file, as [`write_together`] does.
pub fn write(path: &Path, contents: &[u8]) -> Result<(), WriteError> {
    write_together(&[(path, contents)])
}

/// Writes files, with any folders above them. None is replaced until all have been written beside
/// their places. A link or a device, such as /dev/stdout, is written through and not replaced.
pub fn write_together(files: &[(&Path, &[u8])]) -> Result<(), WriteError> {
    let (mut staged, mut special) = (Vec::new(), Vec::new());
    for &(path, contents) in files {
        if fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) {
            // A folder in a file's place, or a link to a read-only file, fails before anything has changed.
            if path.is_dir() || path.is_file() {
                let opened = File::options().write(true).open(path);
                opened.map_err(failed(path))?;
            }
            special.push((path, contents));
        } else {
            fs::create_dir_all(path.parent().unwrap_or(path)).map_err(failed(path))?;
            staged.push((path, Staged::new(path, contents).map_err(failed(path))?));
        }
    }
    for (path, contents) in special {
        fs::write(path, contents).map_err(failed(path))?;
    }
    for (path, file) in staged {
        file.replace().map_err(failed(path))?;
    }
    Ok(())
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> WriteError {
    |source| WriteError {
        path: path.to_owned(),
        source,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_file_changes_unless_all_can_be_written() {
        let folder = tempfile::tempdir().unwrap();
        let first = folder.path().join("new/first");
        write(&first, b"old").unwrap();
        for second in [folder.path(), &first.join("inside")] {
            let error = write_together(&[(&first, b"new"), (second, b"new")]).unwrap_err();
            assert_eq!(error.path, second);
            assert_eq!(fs::read(&first).unwrap(), b"old");
            assert_eq!(fs::read_dir(first.parent().unwrap()).unwrap().count(), 1);
        }
    }

    #[test]
    fn creating_never_replaces() {
        let folder = tempfile::tempdir().unwrap();
        let place = folder.path().join("place");
        let create = |contents: &[u8]| Staged::new(&place, contents).unwrap().create().unwrap();
        assert!(create(b"first") && !create(b"second"));
        assert_eq!(fs::read(&place).unwrap(), b"first");
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let [link, file] = ["link", "file"].map(|name| folder.path().join(name));
        std::os::unix::fs::symlink(&file, &link).unwrap();
        write(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
    }
}
