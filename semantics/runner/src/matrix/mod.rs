//! The matrix instructions. Their layouts come from the curated data, and their arithmetic from `ptxgen_matrix`.

mod fragments;
mod layouts;
mod lockstep;
mod multiply;
mod rows;
mod selected;
mod tiles;
mod warp;
mod warpgroup;
mod wmma;

use crate::decode::{Decoded, Decoder};
use crate::program::Op;

pub(crate) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take_any(&["sync", "aligned"]);
    match decoder.opcode() {
        "ldmatrix" => rows::load(decoder),
        "stmatrix" => rows::store(decoder),
        "wgmma" => warpgroup::decode(decoder),
        "wmma" if decoder.qualifiers.take("load") => wmma::load(decoder),
        "wmma" if decoder.qualifiers.take("store") => wmma::store(decoder),
        _ => warp::decode(decoder),
    }
}
