//! The instructions that use tensor maps.
//!
//! A `copy` reads a map's fields as a `descriptor`, lets `walk` find the rows of its box, and cuts the rows into
//! `pieces`. The manual leaves much of this open, so the tests compare it with what a GPU and its driver did.

mod copy;
mod descriptor;
mod edit;
mod pieces;
mod reductions;
mod walk;

use crate::decode::{Decoded, Decoder};
use crate::program::Op;

pub(crate) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    match decoder.opcode() {
        "tensormap" => edit::decode(decoder),
        _ => copy::decode(decoder),
    }
}
