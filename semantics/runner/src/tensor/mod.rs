//! The tensor instructions.

use crate::decode::{Decoded, Decoder, unsupported};
use crate::program::Op;

pub(crate) fn decode(_decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    unsupported("the runner has no tensor instructions yet")
}
