use serde::{Deserialize, Serialize};

use super::{Target, Version};
use crate::expr::Expr;

/// One fact from a section's PTX ISA Notes or Target ISA Notes.
///
/// A form's documented floors are where all the clauses that apply to it hold.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clause {
    /// The forms that it applies to; all of the section's if absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<Expr>,
    #[serde(flatten)]
    pub requires: Requirement,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Requirement {
    /// A least `.version`: on exactly the targets `on`, or on all if that is empty.
    Introduced {
        version: Version,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        on: Vec<Target>,
    },
    /// The first `.version` without the form: on the targets that include `on`, or on all.
    Removed {
        version: Version,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        on: Option<Target>,
    },
    /// A target that one of these reaches.
    Targets(Vec<Reach>),
    /// Nothing, but the form should not be used from this `.version` on.
    Deprecated { version: Version },
    /// Nothing, but the form is taken and then ignored.
    NoEffect {},
}

/// A target named by a note, with all that include it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reach {
    pub target: Target,
    /// The version from which this way to the form is open, if the note gives one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<Version>,
    /// The forms that it does not reach.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub except: Option<Expr>,
}
