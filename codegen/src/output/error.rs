//! Why an output cannot be built, checked or written.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::difference::State;

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("`{}` cannot be the path of a generated file", .0.escape_debug())]
    BadPath(String),
    #[error("two generated files have the path `{0}`")]
    Duplicate(String),
    #[error(
        "nothing was written, because ptxgen would have to replace or delete what it did not write:\n{}",
        listed(.0)
    )]
    InTheWay(Vec<(PathBuf, State)>),
    #[error("cannot use {} as a folder", path.display())]
    NoFolder { path: PathBuf, source: io::Error },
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

fn listed(paths: &[(PathBuf, State)]) -> String {
    let line = |(path, state): &(PathBuf, State)| format!("  {state}: {}", path.display());
    paths.iter().map(line).join("\n")
}
