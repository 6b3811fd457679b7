//! Stands in for the generated file.

#[rustfmt::skip]
#[path = "../../../../generated/ptx-macros/src/tables.rs"]
mod generated;

pub use generated::*;
