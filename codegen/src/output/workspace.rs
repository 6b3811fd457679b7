//! Writes a new workspace into an empty folder, or finishes one whose run was cut short.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::ledger::Ledger;
use super::{Files, OutputError};
use crate::workspace::{PROGRAM_FILE, VENDOR};

/// An empty file, which is the first to be written and is deleted when all the others are there.
const UNFINISHED: &str = ".ptxgen-incomplete";

/// Whether a workspace may be written into `folder`. A repository with no files counts as empty.
pub fn is_vacant(folder: &Path) -> Result<bool, OutputError> {
    Ok(folder.join(UNFINISHED).is_file() || super::is_empty(folder, &[".git"])?)
}

/// `user_files` are the user's to edit, so no ledger of them is kept. `program` is ptxgen's path.
pub fn write(
    folder: &Path,
    wrappers: Files,
    user_files: Vec<(String, String)>,
    program: &Path,
) -> Result<(), OutputError> {
    let mut files = Files::new("workspace");
    for (path, text) in user_files {
        files.add_verbatim(path, text)?;
    }
    let ledger = folder.join(Ledger::path(&files.owner()));
    let (unfinished, program_file) = (folder.join(UNFINISHED), folder.join(PROGRAM_FILE));

    fs::create_dir_all(folder).map_err(OutputError::io("create the folder", folder))?;
    File::create(&unfinished).map_err(OutputError::io("write", &unfinished))?;
    super::write(&folder.join(VENDOR), &[wrappers])?;
    fs::write(&program_file, format!("{}\n", program.display()))
        .map_err(OutputError::io("write", &program_file))?;
    super::write(folder, &[files])?;
    for path in [ledger, unfinished] {
        // Another run may have finished the same workspace.
        if let Err(error) = fs::remove_file(&path)
            && error.kind() != io::ErrorKind::NotFound
        {
            return Err(OutputError::io("delete", &path)(error));
        }
    }
    Ok(())
}
