//! Stands in for the generated file.

#[rustfmt::skip]
#[path = "../../../../../generated/ptx/src/kernel/descriptor.rs"]
mod generated;

pub use generated::*;
