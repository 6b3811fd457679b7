//! The PTX and the IR that rustc writes beside a kernel crate's library.
//!
//! Cargo does not know of these files. It keeps a library for each set of features, profile and
//! dependencies, and runs no rustc when it has the one that is asked for. The files are then those
//! of whichever build ran last, so a record says which command and which library they belong to.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use ptxgen_isa_model::digest;

use super::BuildError;

pub(super) struct Outputs {
    ptx: PathBuf,
    ir: PathBuf,
    record: PathBuf,
    /// Where the types of the crate are kept, until rustc writes the other files again.
    pub declarations: PathBuf,
}

impl Outputs {
    /// Returns `None` for a path that rustc's `--emit` cannot take.
    pub fn in_folder(folder: &Path) -> Option<Self> {
        if folder.to_str()?.contains(',') {
            return None;
        }
        Some(Self {
            ptx: folder.join("module.ptx"),
            ir: folder.join("module.ll"),
            record: folder.join("origin"),
            declarations: folder.join(concat!("types-", env!("CARGO_PKG_VERSION"), ".json")),
        })
    }

    pub fn ptx_flag(&self) -> String {
        format!("--emit=asm={}", self.ptx.display())
    }

    pub fn ir_flag(&self) -> String {
        format!("--emit=llvm-ir={}", self.ir.display())
    }

    pub fn ptx(&self) -> Result<String, BuildError> {
        text_of(&self.ptx)
    }

    pub fn ir(&self) -> Result<String, BuildError> {
        text_of(&self.ir)
    }

    /// Deletes the files, so that a build which fails to write new ones is an error and not a stale
    /// module.
    pub fn discard(&self) {
        // Either may be absent already.
        let _ = (fs::remove_file(&self.ptx), fs::remove_file(&self.ir));
    }

    /// Notes that `command` has just written the files, together with `library`.
    pub fn record_origin(&self, command: &str, library: &Path) -> Result<(), BuildError> {
        if self.declarations.exists() {
            fs::remove_file(&self.declarations).map_err(BuildError::file(&self.declarations))?;
        }
        let origin = self
            .origin(command, library)
            .map_err(BuildError::file(library))?;
        Ok(ptxgen_files::write(&self.record, origin.as_bytes())?)
    }

    /// Whether the files are still as `command` wrote them together with `library`.
    pub fn are_from(&self, command: &str, library: &Path) -> bool {
        let recorded = fs::read_to_string(&self.record);
        recorded.is_ok_and(|recorded| {
            self.origin(command, library)
                .is_ok_and(|found| found == recorded)
        })
    }

    fn origin(&self, command: &str, library: &Path) -> io::Result<String> {
        let mut origin = digest(command);
        for path in [library, &self.ptx, &self.ir] {
            origin += &digest(fs::read(path)?);
        }
        Ok(origin)
    }
}

fn text_of(path: &Path) -> Result<String, BuildError> {
    fs::read_to_string(path).map_err(BuildError::file(path))
}
