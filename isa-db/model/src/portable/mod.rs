//! The part of the model that the macro crate behind `ptx!` needs too.
//!
//! `ptxgen emit rust` copies these files into that crate, which has no dependencies. So they use
//! only `std` and each other.

pub mod assembly;
pub mod binding;
pub mod likeness;
pub mod miss;
pub mod notation;
pub mod order;
pub mod space;
