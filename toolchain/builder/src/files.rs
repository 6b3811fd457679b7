//! Folders that several builds share.

use std::fs::{self, File};
use std::io;
use std::path::Path;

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
