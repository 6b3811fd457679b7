//! Stands in for the generated file.

#[rustfmt::skip]
#[path = "../../../../generated/ptx/src/sreg.rs"]
mod generated;

pub use generated::*;
