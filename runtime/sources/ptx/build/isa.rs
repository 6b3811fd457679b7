//! Stands in for the generated file.

#[rustfmt::skip]
#[path = "../../../../generated/ptx/build/isa.rs"]
mod generated;

pub use generated::*;
