//! Saves a snapshot's files in a folder, where they replace only those of another snapshot.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::manual;

/// How each file but the manuals' starts.
const TABLE_START: &str = "# Written by `ptxgen snapshot`.";

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error(
        "ptxgen would have to replace what it did not write:\n{}\n\
         Move these away, or choose another folder",
        .0.iter().map(|path| format!("  {}", path.display())).join("\n")
    )]
    Foreign(Vec<PathBuf>),
    #[error("cannot write {}", .0.display())]
    Io(PathBuf, #[source] io::Error),
}

/// Saves what [`super::write_versions`] gives. No file is replaced until all have been written
/// beside their places.
pub fn save(folder: &Path, files: &[(&str, String)]) -> Result<(), SaveError> {
    let failed = |path: &Path| {
        let path = path.to_owned();
        move |error| SaveError::Io(path, error)
    };
    // Until the folder exists, a path such as `new/..` hides the files that it leads to.
    fs::create_dir_all(folder).map_err(failed(folder))?;
    let mut foreign = Vec::new();
    for (name, _) in files {
        let path = folder.join(name);
        if !may_replace(&path).map_err(failed(&path))? {
            foreign.push(path);
        }
    }
    if !foreign.is_empty() {
        return Err(SaveError::Foreign(foreign));
    }

    // A link stays, and the file that it leads to is replaced.
    let paths = files.iter().map(|(name, _)| folder.join(name));
    let places = paths
        .map(|path| path.canonicalize().unwrap_or(path))
        .collect_vec();
    let texts = files.iter().map(|(_, text)| text.as_bytes());
    let files = places.iter().map(PathBuf::as_path).zip(texts).collect_vec();
    ptxgen_files::write_together(&files).map_err(|error| SaveError::Io(error.path, error.source))
}

/// Whether `path` is free, or holds a file of a snapshot.
fn may_replace(path: &Path) -> io::Result<bool> {
    if !path.is_file() {
        return Ok(!path.is_symlink() && !path.try_exists()?);
    }
    let starts = [TABLE_START, manual::HEAD];
    let mut start = Vec::new();
    File::open(path)?.take(256).read_to_end(&mut start)?;
    Ok(starts.iter().any(|ours| start.starts_with(ours.as_bytes())))
}
