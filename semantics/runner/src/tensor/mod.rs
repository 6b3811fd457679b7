//! Tensor maps, and the instructions that use them.

mod encode;
#[allow(dead_code)]
mod fields;
mod limits;
mod map;

pub use limits::TensorMapError;
pub use map::{Interleave, Swizzle, TensorBox, TensorElement, TensorFill, TensorMap};

use crate::decode::{Decoded, Decoder, unsupported};
use crate::program::Op;

pub(crate) fn decode(_decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    unsupported("the runner has no tensor instructions yet")
}
