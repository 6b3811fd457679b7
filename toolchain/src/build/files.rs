//! Folders that several builds share, and files that are never seen half written.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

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
    ptxgen_isa_db::short_digest(text, 8)
}

/// Writes a file, with any folders above it, so that a reader finds the old contents or all of the new.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<(), BuildError> {
    let write = || {
        // A link or a device, such as /dev/stdout, must be written through and not replaced.
        if fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) {
            return fs::write(path, contents);
        }
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        file.write_all(contents)?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(BuildError::file(path))
}
