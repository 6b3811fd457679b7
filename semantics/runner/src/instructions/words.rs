//! The registers of a load or a store, and the bytes that they stand for in memory.

use ptxgen_forms::number::{Element, Type};

use crate::decode::{Decoded, Decoder, unsupported};
use crate::registers::{Input, LANES, Output, Registers, per_lane, word_of};

/// Calls a function that is generic over the size of an access.
macro_rules! with_size {
    ($size:expr, $function:ident($($argument:expr),*)) => {
        match $size {
            1 => Ok($function::<1>($($argument),*)),
            2 => Ok($function::<2>($($argument),*)),
            4 => Ok($function::<4>($($argument),*)),
            8 => Ok($function::<8>($($argument),*)),
            16 => Ok($function::<16>($($argument),*)),
            32 => Ok($function::<32>($($argument),*)),
            size => $crate::decode::unsupported(format!("no access has {size} bytes")),
        }
    };
}
pub(crate) use with_size;

/// The type of an access, with the length of its vector.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape {
    pub element: Type,
    pub elements: usize,
}

/// Registers whose values follow each other in memory.
#[derive(Debug, Clone)]
pub(crate) struct Words<Register> {
    pub registers: Vec<Register>,
    /// This is 1, 2, 4 or 8.
    pub bytes_in_word: usize,
    pub is_signed: bool,
}

impl Shape {
    pub fn take(decoder: &mut Decoder<'_, '_>) -> Decoded<Self> {
        let (elements, element) = (
            decoder.qualifiers.take_vector(),
            decoder.qualifiers.take_type()?,
        );
        if element.bits() < 8 {
            return unsupported(format!("memory holds no `.{element}`"));
        }
        Ok(Self { element, elements })
    }

    pub fn bytes(self) -> usize {
        self.elements * self.element.bits() as usize / 8
    }

    pub fn inputs(self, decoder: &mut Decoder<'_, '_>, place: usize) -> Decoded<Words<Input>> {
        self.words(decoder.inputs(decoder.operand(place)?, self.element)?)
    }

    pub fn outputs(self, decoder: &mut Decoder<'_, '_>, place: usize) -> Decoded<Words<Output>> {
        let operand = decoder.operand(place)?;
        let mut outputs = decoder.outputs(operand, self.element)?;
        // One sink can stand for a whole vector.
        if operand.name().is_some_and(|name| name.text == "_") {
            outputs = outputs.repeat(self.elements);
        }
        self.words(outputs)
    }

    fn words<Register>(self, registers: Vec<Register>) -> Decoded<Words<Register>> {
        let bytes_in_word = self.element.bits().min(64) as usize / 8;
        if registers.len() * bytes_in_word != self.bytes() {
            return unsupported("its registers do not fit its type");
        }
        Ok(Words {
            registers,
            bytes_in_word,
            is_signed: self.element.element == Element::Signed,
        })
    }
}

/// The `WIDTH` bytes at an offset in each lane's value.
#[inline(always)]
fn column<const SIZE: usize, const WIDTH: usize>(
    values: &[[u8; SIZE]; LANES],
    offset: usize,
) -> [u32; LANES] {
    per_lane(|lane| {
        let mut word = [0; 4];
        word[..WIDTH].copy_from_slice(&values[lane][offset..offset + WIDTH]);
        u32::from_le_bytes(word)
    })
}

#[inline(always)]
fn set_column<const SIZE: usize, const WIDTH: usize>(
    values: &mut [[u8; SIZE]; LANES],
    offset: usize,
    row: &[u32; LANES],
) {
    for (value, word) in values.iter_mut().zip(row) {
        value[offset..offset + WIDTH].copy_from_slice(&word.to_le_bytes()[..WIDTH]);
    }
}

impl Words<Output> {
    /// Writes each lane's bytes to its registers. A register that is wider than its word gets the word's sign.
    #[inline(never)]
    pub fn unpack<const SIZE: usize>(
        &self,
        registers: &mut Registers<'_>,
        values: &[[u8; SIZE]; LANES],
    ) {
        let width = self.bytes_in_word;
        for (index, &output) in self.registers.iter().enumerate() {
            let offset = index * width;
            let mut low = match width {
                1 => column::<SIZE, 1>(values, offset),
                2 => column::<SIZE, 2>(values, offset),
                _ => column::<SIZE, 4>(values, offset),
            };
            if self.is_signed && width < 4 {
                let sign = 1u32 << (8 * width - 1);
                low = per_lane(|lane| (low[lane] ^ sign).wrapping_sub(sign));
            }
            registers.write(output, &low);
            if output.is_wide {
                let high = match width {
                    8 => column::<SIZE, 4>(values, offset + 4),
                    _ if self.is_signed => per_lane(|lane| (low[lane] as i32 >> 31) as u32),
                    _ => [0; LANES],
                };
                registers.write_row(output.row + 1, &high);
            }
        }
    }

    /// Writes the same bytes to every lane's registers.
    pub fn broadcast(&self, registers: &mut Registers<'_>, bytes: &[u8]) {
        let sign = u64::from(self.is_signed) << (8 * self.bytes_in_word - 1);
        for (&output, word) in self.registers.iter().zip(bytes.chunks(self.bytes_in_word)) {
            registers.fill(output, (word_of(word) ^ sign).wrapping_sub(sign));
        }
    }
}

impl Words<Input> {
    /// Each lane's bytes. Any after those of the registers are zero.
    #[inline(never)]
    pub fn pack<const SIZE: usize>(&self, registers: &Registers<'_>) -> [[u8; SIZE]; LANES] {
        let (mut values, width) = ([[0; SIZE]; LANES], self.bytes_in_word);
        for (index, &input) in self.registers.iter().enumerate() {
            let (offset, low) = (index * width, registers.row(input.low));
            match width {
                1 => set_column::<SIZE, 1>(&mut values, offset, low),
                2 => set_column::<SIZE, 2>(&mut values, offset, low),
                _ => set_column::<SIZE, 4>(&mut values, offset, low),
            }
            if width == 8 {
                set_column::<SIZE, 4>(&mut values, offset + 4, registers.row(input.high));
            }
        }
        values
    }
}
