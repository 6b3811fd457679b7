//! Cuts the rows of a copy into the pieces of a transfer.

use std::ops::Range;

use ptxgen_launch::tensor::TensorFill;
use ptxgen_launch::tensor::fields::Field;
use ptxgen_launch::tensor::limits::UNIT;

use super::descriptor::Descriptor;
use super::walk::Walk;
use crate::memory::space::Space;
use crate::memory::{Access, Memory};
use crate::state::rework::Rework;
use crate::state::transfer::{Origin, Piece};
use crate::stop::Outcome;

/// A tile starts at a multiple of this. The number of a line this long says how a swizzle permutes it.
pub(super) const LINE_BYTES: u64 = 128;
/// Every 16 bits of the fill are these, which makes a NaN in each float type.
const NAN_FILL: u16 = 0x7ff7;

/// The pieces of one copy, while they are gathered.
pub(super) struct Pieces {
    pieces: Vec<Piece>,
    is_store: bool,
    /// The generic address of the next row in shared memory, before the swizzle.
    row: u64,
    pitch: u32,
    row_bytes: u32,
    /// The width of the swizzle. With none, it is that of one chunk.
    width: u32,
    rounds_to_tf32: bool,
    fill: [u8; 16],
}

impl Pieces {
    /// The pieces of a copy whose tile has been checked, and is at this generic address.
    pub fn cut(
        memory: &Memory<'_>,
        map: &Descriptor,
        walk: Walk,
        tile: u64,
        is_store: bool,
    ) -> Outcome<Vec<Piece>> {
        let mut pieces = Self::new(map, tile, is_store);
        pieces.add_rows(memory, walk);
        pieces.finish(memory)
    }

    fn new(map: &Descriptor, tile: u64, is_store: bool) -> Self {
        let fill = match map.fill {
            TensorFill::Zero => 0,
            TensorFill::Nan => NAN_FILL,
        };
        Self {
            pieces: Vec::new(),
            is_store,
            row: tile,
            pitch: map.pitch(),
            row_bytes: map.row_bytes(),
            width: map.swizzle.bytes().unwrap_or(UNIT),
            rounds_to_tf32: !is_store && map.fields.has(Field::ROUNDS_TO_TF32),
            fill: std::array::from_fn(|byte| fill.to_le_bytes()[byte % 2]),
        }
    }

    fn add_rows(&mut self, memory: &Memory<'_>, walk: Walk) {
        let inside = walk.inside.clone();
        self.pieces.reserve(walk.rows_left as usize);
        for row in walk {
            match (row, self.is_store) {
                (Some(row), true) => {
                    self.add_part(Some(row), 0..stored_bytes(memory, row, inside.end))
                }
                (None, true) => {}
                (Some(row), false) => {
                    self.add_part(None, 0..inside.start);
                    self.add_part(Some(row), inside.clone());
                    self.add_part(None, inside.end..self.row_bytes);
                }
                (None, false) => self.add_part(None, 0..self.row_bytes),
            }
            self.row += u64::from(self.pitch);
        }
    }

    /// Adds some bytes of the present row. They are the fill if the row has no address in the tensor.
    fn add_part(&mut self, in_tensor: Option<u64>, part: Range<u32>) {
        let flipped_bits = (self.row / LINE_BYTES) as u32 & (self.width / UNIT - 1);
        let (mut start, end) = (part.start, part.end);
        // A whole row is permuted within itself. Anything less goes chunk by chunk.
        let is_one_piece = flipped_bits == 0 || end - start == self.width;
        while start < end {
            let in_tensor = in_tensor.map(|row| row.wrapping_add(start.into()));
            let in_tile = self.row + u64::from(start);
            if is_one_piece {
                return self.push(in_tensor, in_tile, end - start, flipped_bits as u8);
            }
            let next = end.min((start + 1).next_multiple_of(UNIT));
            self.push(
                in_tensor,
                in_tile ^ u64::from(flipped_bits * UNIT),
                next - start,
                0,
            );
            start = next;
        }
    }

    fn push(&mut self, in_tensor: Option<u64>, in_tile: u64, bytes: u32, flipped_bits: u8) {
        let rework = Rework {
            flipped_bits,
            rounds_to_tf32: self.rounds_to_tf32,
        };
        let (from, to) = match in_tensor {
            None => (Origin::Pattern(self.fill), in_tile),
            Some(in_tensor) if self.is_store => (Origin::Reworked(in_tile, rework), in_tensor),
            Some(in_tensor) => (Origin::Reworked(in_tensor, rework), in_tile),
        };
        let bytes = bytes as usize;
        let piece = Piece { from, to, bytes };
        match self.pieces.last_mut() {
            Some(last) if continues(last, &piece) => last.bytes += bytes,
            _ => self.pieces.push(piece),
        }
    }

    /// Checks the pieces' accesses to global memory.
    fn finish(self, memory: &Memory<'_>) -> Outcome<Vec<Piece>> {
        let in_tensor = self.pieces.iter().filter_map(|piece| match piece.from {
            _ if self.is_store => Some((piece.to, piece.bytes)),
            Origin::Reworked(from, _) => Some((from, piece.bytes)),
            _ => None,
        });
        let check = |(address, bytes): (u64, usize)| {
            let access = match self.is_store {
                true => Access::write(Space::Global, bytes),
                false => Access::read(Space::Global, bytes),
            };
            memory.check(access.aligned_to(1), address).map(drop)
        };
        let (mut first, mut end) = (u64::MAX, 0);
        for (address, bytes) in in_tensor.clone() {
            (first, end) = (
                first.min(address),
                end.max(address.saturating_add(bytes as u64)),
            );
        }
        // The pieces nearly always lie in one buffer, and then one check does for all.
        if first >= end || check((first, (end - first) as usize)).is_err() {
            let checked = in_tensor.clone().try_for_each(check);
            checked.map_err(|stop| {
                stop.adding("the tensor map's address, sizes and strides lead there")
            })?;
        }
        Ok(self.pieces)
    }
}

/// Whether one piece can do the work of both.
fn continues(last: &Piece, next: &Piece) -> bool {
    let follows = |earlier: u64, later: u64| earlier.wrapping_add(last.bytes as u64) == later;
    let origins_join = match (last.from, next.from) {
        (Origin::Reworked(earlier, rework), Origin::Reworked(later, next_rework)) => {
            rework == next_rework && rework.flipped_bits == 0 && follows(earlier, later)
        }
        (Origin::Pattern(_), Origin::Pattern(_)) => true,
        _ => false,
    };
    origins_join && follows(last.to, next.to)
}

/// How much a store writes of a row that has `inside` bytes in the tensor.
///
/// The hardware writes whole chunks, and so overwrites the padding after a row that ends within one. What would pass the
/// end of the buffer is left out: the program is right by the manual, and a real allocation has room for those bytes.
fn stored_bytes(memory: &Memory<'_>, row: u64, inside: u32) -> u32 {
    let fits = |&bytes: &u32| {
        let access = Access::write(Space::Global, bytes as usize).aligned_to(1);
        memory.check(access, row).is_ok()
    };
    let mut longer = (inside + 1..=inside.next_multiple_of(UNIT)).rev();
    longer.find(fits).unwrap_or(inside)
}
