//! Tensor maps. The host describes a `map`, which `encode` checks against the `limits` and writes into `fields`.

mod encode;
pub mod fields;
pub mod limits;
mod map;

pub use limits::TensorMapError;
pub use map::{Interleave, Swizzle, TensorBox, TensorElement, TensorFill, TensorMap};
