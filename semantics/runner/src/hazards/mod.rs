//! Finds the faults that do not stop a launch.

#[allow(dead_code)]
mod findings;
mod hazard;
pub(crate) mod values;

#[allow(unused_imports)]
pub(crate) use findings::{Finding, Findings, Gravity, Party};
pub use hazard::{Hazard, HazardKind, Participant};
