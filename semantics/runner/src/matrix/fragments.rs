//! Moves a matrix between a warp's registers and a list of elements.

use std::sync::Arc;

use ptxgen_forms::number::{Format, Type, low_bits};

use super::layouts::Layout;
use crate::decode::{Decoded, Decoder, unsupported};
use crate::registers::{Input, LANES, Output, Registers};

/// The registers of an operand, with their layout.
pub(super) struct Fragments<Register> {
    pub layout: Arc<Layout>,
    registers: Vec<Register>,
}

impl<Register> Fragments<Register> {
    fn new(layout: Arc<Layout>, registers: Vec<Register>) -> Decoded<Self> {
        if registers.len() * layout.per_register() != layout.places.len() {
            return unsupported("one of its vectors has the wrong length");
        }
        Ok(Self { layout, registers })
    }
}

/// The type as which a constant among the registers is read.
fn word_type(layout: &Layout) -> Type {
    Type::float(if layout.bits == 64 {
        Format::F64
    } else {
        Format::F32
    })
}

impl Fragments<Input> {
    pub fn inputs(
        decoder: &mut Decoder<'_, '_>,
        place: usize,
        layout: Arc<Layout>,
    ) -> Decoded<Self> {
        let registers = decoder.inputs(decoder.operand(place)?, word_type(&layout))?;
        Self::new(layout, registers)
    }

    /// Gives `put` the place and the bits of each element, once. The bits above an element mean nothing.
    #[inline(always)]
    pub fn read(&self, registers: &Registers<'_>, mut put: impl FnMut(usize, u64)) {
        let layout = &*self.layout;
        let first_copies = &layout.places[..layout.size / LANES];
        for (&input, elements) in self
            .registers
            .iter()
            .zip(first_copies.chunks(layout.per_register()))
        {
            if layout.bits == 64 {
                for (&place, bits) in elements[0].iter().zip(registers.read_wide(input)) {
                    put(place.into(), bits);
                }
                continue;
            }
            let (row, mut shift) = (registers.read(input), layout.shift);
            for places in elements {
                for lane in 0..LANES {
                    put(places[lane].into(), (row[lane] >> shift).into());
                }
                shift += layout.bits;
            }
        }
    }

    /// Replaces a list by the matrix.
    #[inline(never)]
    pub fn read_into(&self, registers: &Registers<'_>, matrix: &mut Vec<u64>) {
        matrix.resize(self.layout.size, 0);
        let matrix = matrix.as_mut_slice();
        self.read(registers, |place, bits| matrix[place] = bits);
    }
}

impl Fragments<Output> {
    pub fn outputs(
        decoder: &mut Decoder<'_, '_>,
        place: usize,
        layout: Arc<Layout>,
    ) -> Decoded<Self> {
        let registers = decoder.outputs(decoder.operand(place)?, word_type(&layout))?;
        Self::new(layout, registers)
    }

    /// Writes the elements that `get` gives for their places. It ignores the bits above an element.
    #[inline(always)]
    pub fn write(&self, registers: &mut Registers<'_>, get: impl Fn(usize) -> u64) {
        let layout = &*self.layout;
        let mask = low_bits(layout.bits) as u32;
        for (&output, elements) in self
            .registers
            .iter()
            .zip(layout.places.chunks(layout.per_register()))
        {
            let mut row = [0; LANES];
            match elements {
                [places] if layout.bits == 64 => {
                    registers.write_wide(output, &places.map(|place| get(place.into())));
                    continue;
                }
                [places] => {
                    for lane in 0..LANES {
                        row[lane] = get(places[lane].into()) as u32;
                    }
                }
                [low, high] => {
                    for lane in 0..LANES {
                        row[lane] = get(low[lane].into()) as u32 & mask
                            | (get(high[lane].into()) as u32) << 16;
                    }
                }
                _ => {
                    for places in elements.iter().rev() {
                        for lane in 0..LANES {
                            row[lane] =
                                row[lane] << layout.bits | get(places[lane].into()) as u32 & mask;
                        }
                    }
                }
            }
            registers.write(output, &row);
        }
    }
}
