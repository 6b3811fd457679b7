//! Counts the wavefronts of shared memory and the sectors of global memory that each statement needs.
//!
//! The rules are fitted to what Nsight Compute counts on an H100, which `scripts/measure-accesses.py` measures.

mod banks;
mod cost;
mod hooks;
mod sectors;
mod tally;

pub(crate) use cost::Operation;
pub use cost::{Cost, Profile, StatementCost};
pub(crate) use tally::Tally;
