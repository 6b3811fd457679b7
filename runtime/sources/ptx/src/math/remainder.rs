//! Stands in for the generated file.

#[rustfmt::skip]
#[path = "../../../../../generated/ptx/src/math/remainder.rs"]
mod generated;

pub use generated::*;
