use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::{Target, words};

/// How far a form is proved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Evidence {
    /// The manual gives the form.
    Spelled,
    /// ptxas compiles the form.
    Assembles,
    /// The form ran on a GPU.
    Executes,
    /// The form's results matched an independent reference.
    Validated,
}
words!(Evidence);

/// One run of the GPU suite.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Run {
    /// The day in UTC, such as `2026-12-25`.
    pub date: String,
    pub device: String,
    pub driver: String,
    pub target: Target,
}

/// What became of a form in a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    /// The form was left out.
    Skipped,
    /// The form faulted, hung or gave a wrong result.
    Failed,
    Executes,
    Validated,
}
words!(Outcome);

/// What the latest run that had a form showed of it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Proof {
    pub run: Arc<Run>,
    pub outcome: Outcome,
    /// Why the form is not validated.
    pub reason: Option<String>,
    /// The hash of the Rust binding that was tested.
    pub binding: String,
    /// Whether the binding has changed since.
    pub outdated: bool,
}

impl Proof {
    pub fn evidence(&self) -> Option<Evidence> {
        match self.outcome {
            Outcome::Executes if !self.outdated => Some(Evidence::Executes),
            Outcome::Validated if !self.outdated => Some(Evidence::Validated),
            _ => None,
        }
    }
}
