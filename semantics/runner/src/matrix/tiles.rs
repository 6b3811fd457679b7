//! Reads a factor of `wgmma` from the shared memory that its descriptor describes.

use std::sync::Arc;

use ptxgen_forms::number::Type;
use ptxgen_isa_model::descriptor::{
    DESCRIPTORS, DescriptorKind, Distance, Field, Major, Swizzle, TileRequest, Value,
};
use ptxgen_matrix::{Form, Shape};

use super::lockstep::uniform;
use crate::context::Context;
use crate::decode::{Decoded, Decoder, unsupported};
use crate::memory::space::Space;
use crate::registers::{Input, LANES, Lanes};
use crate::stop::{Outcome, Stop};

/// A swizzle moves pieces of so many bytes, so a tile is read in those.
const PIECE: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Factor {
    A,
    B,
}

/// The part of A or B that one warp reads. Its lines are the runs of elements that are neighbours in memory.
pub(super) struct SharedTile {
    descriptor: Input,
    coding: Arc<Coding>,
    major: Major,
    bits: usize,
    lines: usize,
    elements_in_line: usize,
    /// Whether a line is a row of the matrix, and not a column.
    is_by_rows: bool,
}

/// What a descriptor's bits mean, for one type and one major order.
struct Coding {
    start: Bits,
    leading: Bits,
    stride: Bits,
    base_offset: Bits,
    swizzle: Bits,
    /// Each swizzle's code, and what the leading offset is then the distance to.
    swizzles: Vec<(u32, &'static Swizzle, Distance)>,
}

/// A field of a descriptor.
#[derive(Clone, Copy)]
struct Bits {
    mask: u64,
    unit: u32,
}

/// What one descriptor says.
struct Placement {
    start: u32,
    to_next_strip: u32,
    to_next_atom: u32,
    base_offset: u32,
    swizzle: &'static Swizzle,
}

impl SharedTile {
    pub fn new(
        decoder: &mut Decoder<'_, '_>,
        descriptor: Input,
        form: &Form,
        factor: Factor,
        major: Major,
    ) -> Decoded<Self> {
        let Shape { m, n, k } = form.shape;
        let (element, width, depth) = match factor {
            Factor::A => (form.types.a, m, form.kept_columns()),
            Factor::B => (form.types.b, n, k),
        };
        let (lines, elements_in_line) = match major {
            Major::K => (width, depth),
            Major::Mn => (depth, width),
        };
        let bits = element.bits() as usize;
        if !(elements_in_line * bits).is_multiple_of(8 * PIECE) {
            return unsupported("PTX has no such shape for its types");
        }
        Ok(Self {
            descriptor,
            coding: decoder.meaning(&format!("{element} {major}"), || {
                Coding::new(element, major)
            })?,
            major,
            bits,
            lines,
            elements_in_line,
            is_by_rows: (factor == Factor::A) == (major == Major::K),
        })
    }

    /// Replaces a list by the matrix, row by row. The warp's part starts at `first` along M or N.
    pub fn read_into(
        &self,
        context: &mut Context<'_>,
        first: usize,
        matrix: &mut Vec<u64>,
    ) -> Outcome {
        let descriptor = uniform(
            "a matrix descriptor",
            context.registers.read_wide(self.descriptor),
        )?;
        let placement = self.coding.read(descriptor)?;
        context.observe(|it| {
            it.describe_tile(
                placement.start,
                placement.swizzle.width,
                placement.base_offset,
            )
        });
        let (first_line, first_byte) = match self.major {
            Major::K => (first, 0),
            Major::Mn => (0, first * self.bits / 8),
        };
        matrix.resize(self.lines * self.elements_in_line, 0);
        let (mut addresses, mut pieces) = ([0; LANES], [[0; PIECE]; LANES]);
        let mut line_starts = [0; LANES];
        for line in (0..self.lines).step_by(LANES) {
            let count = LANES.min(self.lines - line);
            for (place, start) in line_starts[..count].iter_mut().enumerate() {
                *start = placement.start_of_line((first_line + line + place) as u32);
            }
            for element in (0..self.elements_in_line).step_by(8 * PIECE / self.bits) {
                let offset =
                    placement.offset_in_line((first_byte + element * self.bits / 8) as u32);
                for (address, start) in addresses.iter_mut().zip(&line_starts[..count]) {
                    *address = placement
                        .swizzle
                        .apply(start + offset, placement.base_offset)
                        .into();
                }
                let lanes = Lanes(u32::MAX >> (LANES - count));
                let outcome = context
                    .memory
                    .gather(Space::Shared, &addresses, lanes, &mut pieces);
                outcome.map_err(|stop| through(descriptor, stop))?;
                context.observe(|it| it.read_tile(&addresses, lanes, PIECE));
                self.unpack(&pieces[..count], line, element, matrix);
            }
        }
        Ok(())
    }

    /// Puts one piece of each of some lines in the matrix. The first piece starts at an element of a line.
    fn unpack(&self, pieces: &[[u8; PIECE]], line: usize, element: usize, matrix: &mut [u64]) {
        match self.bits {
            1 => self.unpack_sized::<1>(pieces, line, element, matrix),
            8 => self.unpack_sized::<8>(pieces, line, element, matrix),
            16 => self.unpack_sized::<16>(pieces, line, element, matrix),
            _ => self.unpack_sized::<32>(pieces, line, element, matrix),
        }
    }

    fn unpack_sized<const BITS: usize>(
        &self,
        pieces: &[[u8; PIECE]],
        line: usize,
        element: usize,
        matrix: &mut [u64],
    ) {
        let (count, in_word) = (8 * PIECE / BITS, 32 / BITS);
        let bits_of = |piece: &[u8; PIECE], at: usize| {
            let word = u32::from_le_bytes(piece.as_chunks().0[at / in_word]);
            u64::from(word >> (at % in_word * BITS))
        };
        if self.is_by_rows {
            let rows = matrix.chunks_mut(self.elements_in_line).skip(line);
            for (row, piece) in rows.zip(pieces) {
                for (at, bits) in row[element..element + count].iter_mut().enumerate() {
                    *bits = bits_of(piece, at);
                }
            }
        } else {
            for at in 0..count {
                let row = &mut matrix[(element + at) * self.lines + line..];
                for (bits, piece) in row.iter_mut().zip(pieces) {
                    *bits = bits_of(piece, at);
                }
            }
        }
    }
}

/// A tile is read by the whole warp, so its fault names the descriptor and no lane.
#[cold]
fn through(descriptor: u64, stop: Stop) -> Stop {
    let clause = format!("it is part of the tile whose descriptor is {descriptor:#018x}");
    stop.adding(&clause).in_no_lane()
}

impl Coding {
    fn new(element: Type, major: Major) -> Decoded<Self> {
        let Some(kind) = DESCRIPTORS.kind("wgmma") else {
            return unsupported("its descriptors are not known");
        };
        let (mut swizzles, element) = (Vec::new(), element.to_string());
        for choice in &field(kind, "swizzle")?.values {
            if let Value::Named { name, code } = &choice.value {
                let request = TileRequest {
                    element: &element,
                    major,
                    swizzle: name,
                    mn: None,
                    k: None,
                    step: None,
                };
                let tile = kind.tile(request)?;
                swizzles.push((*code as u32, tile.swizzle, tile.leading().to));
            }
        }
        let bits = |name| field(kind, name).map(Bits::of);
        Ok(Self {
            start: bits("start")?,
            leading: bits("leading")?,
            stride: bits("stride")?,
            base_offset: bits("base_offset")?,
            swizzle: bits("swizzle")?,
            swizzles,
        })
    }

    fn read(&self, descriptor: u64) -> Outcome<Placement> {
        let code = self.swizzle.value_in(descriptor);
        let Some(&(_, swizzle, leading_to)) = self.swizzles.iter().find(|it| it.0 == code) else {
            return Err(Stop::illegal(format!(
                "the matrix descriptor {descriptor:#018x} has no valid swizzle"
            )));
        };
        let (leading, stride) = (
            self.leading.value_in(descriptor),
            self.stride.value_in(descriptor),
        );
        let (to_next_strip, to_next_atom) = match leading_to {
            Distance::Strip => (leading, stride),
            Distance::Atom => (stride, leading),
        };
        Ok(Placement {
            start: self.start.value_in(descriptor),
            to_next_strip,
            to_next_atom,
            base_offset: self.base_offset.value_in(descriptor),
            swizzle,
        })
    }
}

fn field(kind: &DescriptorKind, name: &str) -> Decoded<&'static Field> {
    let found = kind.fields().into_iter().find(|field| field.name == name);
    found.map_or_else(|| unsupported(format!("a descriptor has no `{name}`")), Ok)
}

impl Bits {
    fn of(field: &Field) -> Self {
        Self {
            mask: field.place(u64::MAX),
            unit: field.unit as u32,
        }
    }

    fn value_in(self, descriptor: u64) -> u32 {
        ((descriptor & self.mask) >> self.mask.trailing_zeros()) as u32 * self.unit
    }
}

impl Placement {
    /// A line's address before the swizzle.
    fn start_of_line(&self, line: u32) -> u32 {
        let Swizzle { width, rows, .. } = *self.swizzle;
        // The rows of an atom are a power of two, and a division would take most of the time.
        self.start + (line >> rows.ilog2()) * self.to_next_atom + (line & (rows - 1)) * width
    }

    fn offset_in_line(&self, byte: u32) -> u32 {
        byte / self.swizzle.width * self.to_next_strip + byte % self.swizzle.width
    }
}
