//! The matrix instructions.

use crate::decode::{Decoded, Decoder, unsupported};
use crate::program::Op;

pub(crate) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    unsupported(format!(
        "the runner has no matrix instructions of {} yet",
        decoder.chip()
    ))
}
