//! Stands in for the generated file.

#[rustfmt::skip]
#[path = "../../../../generated/ptx/src/types.rs"]
mod generated;

pub use generated::*;
