//! What a tensor copy does to bytes on their way.

/// A swizzle moves so many bytes together.
pub(crate) const CHUNK_BYTES: usize = 16;

/// An f32 has so many bits more than a tf32.
const DROPPED_BITS: u32 = 13;
const TF32_NAN: u32 = 0x7fff_e000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Rework {
    /// Each chunk changes places with the one whose number differs in these bits.
    pub flipped_bits: u8,
    pub rounds_to_tf32: bool,
}

impl Rework {
    pub fn apply(self, bytes: &mut [u8]) {
        let chunks = bytes.as_chunks_mut::<CHUNK_BYTES>().0;
        for chunk in 0..chunks.len() {
            let partner = chunk ^ usize::from(self.flipped_bits);
            if partner < chunk {
                chunks.swap(chunk, partner);
            }
        }
        if self.rounds_to_tf32 {
            for word in bytes.as_chunks_mut().0 {
                *word = nearest_tf32(u32::from_le_bytes(*word)).to_le_bytes();
            }
        }
    }
}

/// A tie goes to the even neighbour, and a subnormal is kept even if the type has `.ftz`.
fn nearest_tf32(bits: u32) -> u32 {
    if f32::from_bits(bits).is_nan() {
        return TF32_NAN;
    }
    let below_half = (1 << (DROPPED_BITS - 1)) - 1;
    (bits + below_half + (bits >> DROPPED_BITS & 1)) >> DROPPED_BITS << DROPPED_BITS
}
