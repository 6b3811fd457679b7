//! The 128 bytes of a tensor map. They are laid out as Hopper's are, so the bytes from a real driver work too.

use super::limits::{CORNER_BITS, UNIT};
use super::map::TensorElement;

pub const MAP_BYTES: usize = 128;

/// Some bits of a map, which lie in one word of 32.
#[derive(Debug, Clone, Copy)]
pub struct Field {
    word: usize,
    shift: u32,
    bits: u32,
}

const fn field(word: usize, shift: u32, bits: u32) -> Field {
    Field { word, shift, bits }
}

impl Field {
    const ADDRESS: [Self; 2] = [field(0, 0, 32), field(1, 0, 32)];
    pub const IS_IM2COL: Self = field(2, 0, 1);
    /// This is one less than the number of dimensions.
    pub const RANK: Self = field(2, 4, 3);
    /// This is the number of a [`TensorElement`]. A tf32 type has that of its f32 type.
    pub const FORMAT: Self = field(2, 7, 4);
    pub const INTERLEAVE: Self = field(2, 11, 2);
    pub const SWIZZLE: Self = field(2, 13, 2);
    pub const FILL: Self = field(2, 15, 1);
    pub const ROUNDS_TO_TF32: Self = field(2, 16, 1);
    /// The allocation class, which changes no value that a copy moves.
    pub const IS_LARGE: Self = field(2, 21, 1);
    /// Later chips have these two, for their other swizzles.
    pub const ATOMICITY: Self = field(2, 19, 2);
    pub const SWIZZLES_96_BYTES: Self = field(2, 22, 1);
    pub const PIXELS: Self = field(15, 0, 10);
    /// The driver derives these two from the other fields, and no copy reads them.
    pub const BOX_BYTES: Self = field(16, 0, 32);
    pub const PATTERN_BYTES: Self = field(18, 0, 32);

    pub const fn size(dimension: usize) -> Self {
        field(8 + dimension, 0, 32)
    }

    pub const fn element_stride(dimension: usize) -> Self {
        field(13, 3 * dimension as u32, 3)
    }

    /// An im2col map has only the first of these, for its channels.
    pub const fn box_size(dimension: usize) -> Self {
        field(
            13 + dimension.div_ceil(4),
            8 * ((dimension as u32 + 3) % 4),
            8,
        )
    }

    /// One coordinate of the lower corner and of the upper one, of a tensor with so many dimensions.
    pub const fn corners(place: usize, rank: usize) -> [Self; 2] {
        let bits = CORNER_BITS / (rank as u32 - 2);
        let shift = place as u32 * bits;
        [field(14, shift, bits), field(14, CORNER_BITS + shift, bits)]
    }

    /// The lower and the upper bits of a stride. The innermost dimension has none, so place 0 is dimension 1.
    const fn stride(place: usize) -> [Self; 2] {
        [field(3 + place, 0, 32), field(7, 4 * place as u32, 4)]
    }

    fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits) << self.shift
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Fields([u32; MAP_BYTES / 4]);

impl Fields {
    pub fn from_bytes(bytes: &[u8; MAP_BYTES]) -> Self {
        let words = bytes.as_chunks().0;
        Self(std::array::from_fn(|word| u32::from_le_bytes(words[word])))
    }

    pub fn to_bytes(self) -> [u8; MAP_BYTES] {
        std::array::from_fn(|byte| self.0[byte / 4].to_le_bytes()[byte % 4])
    }

    pub fn get(&self, field: Field) -> u32 {
        (self.0[field.word] & field.mask()) >> field.shift
    }

    pub fn has(&self, field: Field) -> bool {
        self.get(field) != 0
    }

    /// Keeps only as many bits of the value as the field has.
    pub fn set(&mut self, field: Field, value: u32) {
        let word = &mut self.0[field.word];
        *word = *word & !field.mask() | value << field.shift & field.mask();
    }

    pub fn signed(&self, field: Field) -> i64 {
        let unused = 32 - field.bits;
        ((self.get(field) << unused) as i32 >> unused).into()
    }

    /// A size, a count or an element stride, whose field holds one less.
    pub fn count(&self, field: Field) -> i64 {
        i64::from(self.get(field)) + 1
    }

    pub fn set_count(&mut self, field: Field, count: u64) {
        self.set(field, count.wrapping_sub(1) as u32);
    }

    fn wide(&self, [low, high]: [Field; 2]) -> u64 {
        u64::from(self.get(high)) << 32 | u64::from(self.get(low))
    }

    fn set_wide(&mut self, [low, high]: [Field; 2], value: u64) {
        self.set(low, value as u32);
        self.set(high, (value >> 32) as u32);
    }

    pub fn address(&self) -> u64 {
        self.wide(Field::ADDRESS)
    }

    pub fn set_address(&mut self, address: u64) {
        self.set_wide(Field::ADDRESS, address);
    }

    pub fn stride(&self, place: usize) -> u64 {
        self.wide(Field::stride(place)) * u64::from(UNIT)
    }

    pub fn set_stride(&mut self, place: usize, bytes: u64) {
        self.set_wide(Field::stride(place), bytes / u64::from(UNIT));
    }

    /// As `tensormap.replace` does, this never turns the rounding to tf32 off.
    pub fn set_element(&mut self, element: TensorElement) {
        let format = match element {
            TensorElement::Tf32 => TensorElement::F32,
            TensorElement::Tf32Ftz => TensorElement::F32Ftz,
            _ => element,
        };
        self.set(Field::FORMAT, format as u32);
        if format != element {
            self.set(Field::ROUNDS_TO_TF32, 1);
        }
    }
}
