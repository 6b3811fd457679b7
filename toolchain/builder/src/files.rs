//! Folders that several builds share, and files that are never seen half written.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::BuildError;

/// Makes `folder`, and keeps other builds out of it until the result is dropped.
pub(super) fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join("ptxgen.lock"))?;
    file.lock()?;
    Ok(file)
}

/// A short file name that stands for `text`.
pub(super) fn digest(text: &str) -> String {
    ptxgen_isa_model::short_digest(text, 8)
}

/// Writes a file, with any folders above it, so that a reader finds the old contents or all of the
/// new.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<(), BuildError> {
    write_together(&[(path, contents)])
}

/// As [`write_whole`], for files that belong together: none is replaced until all have been written
/// beside their places.
pub fn write_together(files: &[(&Path, &[u8])]) -> Result<(), BuildError> {
    // A link or a device, such as /dev/stdout, must be written through and not replaced.
    let is_special = |path: &Path| fs::symlink_metadata(path).is_ok_and(|found| !found.is_file());
    let (special, plain): (Vec<_>, Vec<_>) = files
        .iter()
        .copied()
        .partition(|(path, _)| is_special(path));
    let mut staged = Vec::new();
    for (path, contents) in plain {
        staged.push((
            path,
            write_beside(path, contents).map_err(BuildError::file(path))?,
        ));
    }
    // A folder in a file's place, or a link to a read-only file, fails before anything has changed.
    for (path, _) in special
        .iter()
        .filter(|(path, _)| path.is_dir() || path.is_file())
    {
        File::options()
            .write(true)
            .open(path)
            .map_err(BuildError::file(path))?;
    }
    for (path, contents) in special {
        fs::write(path, contents).map_err(BuildError::file(path))?;
    }
    for (path, file) in staged {
        file.persist(path)
            .map_err(|failure| BuildError::file(path)(failure.error))?;
    }
    Ok(())
}

fn write_beside(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut file = ptxgen_temporary::file_beside(path)?;
    file.write_all(contents)?;
    Ok(file)
}
