//! Tensor maps, and the instructions that use them.
//!
//! The host describes a `map`, which `encode` checks against the `limits` and writes into `fields`. A `copy` reads those
//! as a `descriptor`, lets `walk` find the rows of its box, and cuts the rows into `pieces`. The manual leaves much of
//! this open, so the tests compare it with what a GPU and its driver did.

mod copy;
mod descriptor;
mod edit;
mod encode;
mod fields;
mod limits;
mod map;
mod pieces;
mod reductions;
mod walk;

pub use limits::TensorMapError;
pub use map::{Interleave, Swizzle, TensorBox, TensorElement, TensorFill, TensorMap};

use crate::decode::{Decoded, Decoder};
use crate::program::Op;

pub(crate) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    match decoder.opcode() {
        "tensormap" => edit::decode(decoder),
        _ => copy::decode(decoder),
    }
}
