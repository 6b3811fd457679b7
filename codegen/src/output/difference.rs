//! The ways in which a folder can differ from an output.

use std::fmt;

use serde::Serialize;

use super::names::LEDGER_PREFIX;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Missing,
    Changed,
    /// The output wrote the file, and no longer has it.
    Stale,
    /// The output wrote the file, and someone has changed it since.
    Edited,
    /// The file has the output's marker, but no hash of it was kept.
    PerhapsEdited,
    /// A file that the output did not write stands where it needs one.
    Foreign,
    /// A link stands where the output needs a file or a folder, or one of those in the other's place.
    Obstacle,
}

impl State {
    /// Whether bringing the path up to date may destroy someone's work.
    pub fn is_in_the_way(self) -> bool {
        !matches!(self, Self::Missing | Self::Changed | Self::Stale)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Missing => "missing",
            Self::Changed => "changed",
            Self::Stale => "stale",
            Self::Edited => "edited",
            Self::PerhapsEdited => "changed or edited",
            Self::Foreign | Self::Obstacle => "not written by ptxgen",
        })
    }
}

/// A path, from the folder, that is not as an output has it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Difference {
    pub output: &'static str,
    pub path: String,
    pub state: State,
}

impl Difference {
    /// Whether the path is the output's hidden list of its files.
    pub fn is_ledger(&self) -> bool {
        self.path.starts_with(LEDGER_PREFIX)
    }
}
