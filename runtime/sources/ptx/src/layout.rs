//! Stands in for the generated file.

#[rustfmt::skip]
#[path = "../../../../generated/ptx/src/layout.rs"]
mod generated;

pub use generated::*;
