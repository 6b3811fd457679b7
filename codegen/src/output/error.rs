//! Why an output cannot be built, checked or written.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("`{}` cannot be the path of a generated file", .0.escape_debug())]
    BadPath(String),
    #[error("two generated files have the path `{0}`")]
    Duplicate(String),
    #[error(
        "nothing was written, because ptxgen would have to replace what it did not write:\n{}\n\
         Move these away, or choose another folder with --out",
        .0.iter().map(|path| format!("  {}", path.display())).join("\n")
    )]
    Foreign(Vec<PathBuf>),
    #[error("cannot {action} {}", path.display())]
    Io {
        action: &'static str,
        path: PathBuf,
        source: io::Error,
    },
}

impl OutputError {
    pub(super) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io {
            action,
            path: path.to_owned(),
            source,
        }
    }
}
