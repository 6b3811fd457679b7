//! How a function calls a form, and the Rust that does so.
//!
//! `ptxgen emit rust` vendors this crate for the macros behind `ptx!`. It has no dependencies, so that a kernel's first
//! build is short.

pub mod assembly;
pub mod binding;
pub mod likeness;
pub mod miss;
pub mod notation;
pub mod order;
pub mod rust;
pub mod space;
pub mod spelling;
