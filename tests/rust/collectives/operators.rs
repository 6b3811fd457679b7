//! Associative operators that do not commute, for the kernels and for the plain loops that check them.

/// The results of one thread in one round: five for each of three operators, and seven for each of four numbers.
pub const RESULTS: usize = 3 * 5 + 4 * 7;

/// A type whose values come from a random word, and go back into one.
pub trait Case: Copy {
    fn from_word(word: u64) -> Self;

    fn to_word(self) -> u64;

    fn then(self, later: Self) -> Self;
}

/// The map `x -> factor * x + offset`. An odd factor keeps a long chain from forgetting its start.
#[derive(Clone, Copy)]
pub struct Affine {
    factor: u32,
    offset: u32,
}

impl Case for Affine {
    fn from_word(word: u64) -> Self {
        let (factor, offset) = (word as u32 | 1, (word >> 32) as u32);
        Self { factor, offset }
    }

    fn to_word(self) -> u64 {
        u64::from(self.offset) << 32 | u64::from(self.factor)
    }

    fn then(self, later: Self) -> Self {
        let factor = self.factor.wrapping_mul(later.factor);
        let scaled = self.offset.wrapping_mul(later.factor);
        let offset = scaled.wrapping_add(later.offset);
        Self { factor, offset }
    }
}

/// A sum since the start of a segment. The type has padding, and its sums are exact.
#[derive(Clone, Copy)]
pub struct Segment {
    sum: f32,
    starts: bool,
}

impl Case for Segment {
    fn from_word(word: u64) -> Self {
        let (sum, starts) = (f32::from(word as u8), word >> 58 == 0);
        Self { sum, starts }
    }

    fn to_word(self) -> u64 {
        u64::from(self.starts) << 32 | u64::from(self.sum.to_bits())
    }

    fn then(self, later: Self) -> Self {
        if later.starts {
            return later;
        }
        let sum = self.sum + later.sum;
        Self { sum, ..self }
    }
}

/// The first byte, the last byte and their sum, in a type that fills no word.
impl Case for [u8; 3] {
    fn from_word(word: u64) -> Self {
        [word as u8; 3]
    }

    fn to_word(self) -> u64 {
        u32::from_le_bytes([self[0], self[1], self[2], 0]).into()
    }

    fn then(self, later: Self) -> Self {
        [self[0], later[1], self[2].wrapping_add(later[2])]
    }
}
