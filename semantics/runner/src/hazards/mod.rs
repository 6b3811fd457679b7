//! Finds the faults that do not stop a launch.
//!
//! No verdict rests on the order in which threads happened to run. `order` keeps what each thread knows to have come
//! before it, and `shadow` keeps the accesses to memory. An instruction tells its [`Observer`] what it has done, and the
//! files of `observe` update those two and report what is wrong.

mod cures;
mod detector;
mod effect;
mod findings;
mod grid;
mod hazard;
mod observe;
mod order;
mod shadow;
pub(crate) mod values;
mod words;

pub(crate) use detector::{Detector, count_records};
pub(crate) use effect::Effect;
pub(crate) use findings::{Finding, Findings, Gravity, Party};
pub(crate) use grid::{GridFlags, GridShadow, Log};
pub use hazard::{Hazard, HazardKind, Participant};
pub(crate) use observe::{MbarrierUse, Observer};
