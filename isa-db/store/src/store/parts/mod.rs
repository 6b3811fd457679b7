//! The parts that every form has, as rows.

mod contract;
pub(super) mod floors;
mod signature;
