//! What a form costs on a GPU.

mod rules;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize, Serializer};
use strum::{IntoStaticStr, VariantArray};

pub use rules::{Needs, TIMING_RULES, TimingRules};

use crate::{Run, Target, words};

/// A form's timing on each chip where it was measured. A chip is a target without a suffix.
pub type Timings = BTreeMap<Target, Timing>;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Timing {
    /// The cycles from one statement to the next that depends on it.
    pub latency: Option<Figure>,
    /// Warp-level statements in a cycle, on one SM.
    pub throughput: Option<Figure>,
    /// A matrix product's multiplications and additions in a cycle, on one SM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operations: Option<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<MemoryLevel>,
    #[serde(rename = "device", serialize_with = "device_of")]
    pub run: Arc<Run>,
}

fn device_of<S: Serializer>(run: &Arc<Run>, serializer: S) -> Result<S::Ok, S::Error> {
    run.device.serialize(serializer)
}

/// Where a benchmark's accesses hit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
pub enum MemoryLevel {
    #[strum(serialize = "shared")]
    Shared,
    #[strum(serialize = "constant cache")]
    ConstantCache,
    L1,
    L2,
}
words!(MemoryLevel);

/// A positive measurement, rounded to three significant digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "f64", try_from = "f64")]
pub struct Figure {
    /// The bits of an `f64`, which are ordered as positive numbers are.
    bits: u64,
}

#[derive(Debug, thiserror::Error)]
#[error("{0} is no positive measurement")]
pub struct NoFigure(f64);

impl TryFrom<f64> for Figure {
    type Error = NoFigure;

    fn try_from(value: f64) -> Result<Self, NoFigure> {
        let rounded = format!("{value:.2e}").parse::<f64>().ok();
        let bits = rounded
            .filter(|it| it.is_normal() && *it > 0.0)
            .map(f64::to_bits);
        bits.map(|bits| Self { bits }).ok_or(NoFigure(value))
    }
}

impl From<Figure> for f64 {
    fn from(figure: Figure) -> Self {
        Self::from_bits(figure.bits)
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f64::from(*self).fmt(f)
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.latency.map(|it| format!("latency {it} cycles")),
            self.throughput.map(|it| format!("throughput {it} a cycle")),
            self.operations.map(|it| format!("{it} operations a cycle")),
            self.memory.map(|it| format!("hitting {it}")),
        ];
        write!(f, "{}", parts.into_iter().flatten().format(", "))
    }
}
