//! Tells a struct's padding from a missing value, among the undefined bits that reach global memory.
//!
//! Padding is only ever copied, and it is copied with defined bytes. In shared memory and the heap, where tiles are, it
//! must also lie as it does in a struct.

use super::origin::{Origin, Source};
use crate::context::Context;
use crate::memory::marks::{Captured, DEFINED};
use crate::program::Program;
use crate::program::dataflow::{Algebra, Rule};
use crate::registers::Input;
use crate::state::rework::CHUNK_BYTES;
use crate::state::transfer::{self, Piece};

/// The pieces of a struct's copy are within so many steps of each other.
const NEARBY_STEPS: usize = 16;
/// A struct is copied in pieces that are narrower than its widest member, which has at most so many bytes.
const MEMBER_BYTES: u64 = 8;
/// A single gap of so many bytes in a bulk copy is a missing element.
const LEAST_ELEMENT_BYTES: usize = 4;
/// No member is aligned to more bytes, so padding never starts at a multiple of this.
const MOST_ALIGNMENT: u64 = 16;
/// The member that causes some padding is looked for within so many bytes of it.
const NEARBY_BYTES: u64 = 32;
/// Gaps that are so far apart are the ends of a tile's rows, and not of structs.
const LEAST_ROW_BYTES: u64 = 128;

/// Whether the undefined bits of one thread's store look like padding. If every lane of the store has some, each thread
/// may be copying a struct of its own.
pub(super) fn is_in_store(
    context: &Context<'_>,
    write: &Captured,
    undefined: &[u8],
    origin: Origin,
    is_in_every_lane: bool,
) -> bool {
    let (program, reading) = (context.program, origin.reading);
    let stored_bits = program.dataflow.flows[context.step].copied_bits;
    // Bit-fields leave only the upper bits of a byte.
    let is_scattered = |bits: &u8| bits.leading_ones() != bits.count_ones();
    if origin.is_computed
        || stored_bits.is_some_and(|bits| bits > reading.copied_bits)
        || undefined.iter().any(is_scattered)
    {
        return false;
    }
    // A compiler keeps any slice of a struct in local memory, so only the destination shows the alignment.
    let is_in_gap = reading.is_in_gap
        || matches!(reading.source, Source::Local { .. })
            && !write.generic.is_multiple_of(MEMBER_BYTES);
    (has_members(&write.bytes, undefined, reading.source)
        || is_in_gap && is_piece(program, context.step))
        && lies_in_struct(context, reading.source, is_in_every_lane)
}

/// Whether some bytes that are stored together have a member beside their undefined bits.
fn has_members(bytes: &[u8], undefined: &[u8], source: Source) -> bool {
    let mut pairs = bytes.iter().zip(undefined);
    // A narrow value from memory that has been widened with zeros is still a value, and padding never comes first.
    let is_widened = !matches!(source, Source::Register { .. })
        && undefined[0] != 0
        && pairs.all(|(byte, undefined)| byte & !undefined == 0);
    !is_widened && undefined.iter().any(|&bits| bits != u8::MAX)
}

/// Whether a gap in shared memory or the heap is where a struct would have one: it is short, a member that is wider than
/// it is near, and it recurs unless the struct may be the only one.
fn lies_in_struct(context: &Context<'_>, source: Source, may_be_alone: bool) -> bool {
    let Source::Memory(address) = source else {
        return true;
    };
    let is_defined = |address| context.memory.mark(address, 0) == DEFINED;
    if is_defined(address) {
        // The memory has been used again, so its layout is lost.
        return true;
    }
    let starts_gap = |address: u64| !is_defined(address) && is_defined(address.wrapping_sub(1));
    let chunk = address - address % MOST_ALIGNMENT;
    let Some(start) = (chunk + 1..=address).rfind(|&it| starts_gap(it)) else {
        return false;
    };
    // This is the least alignment that makes padding start there.
    let alignment = 2 << start.trailing_zeros();
    let around = |middle: u64, reach: u64| {
        let distances = (alignment..reach).step_by(alignment as usize);
        distances.flat_map(move |it| [middle.saturating_sub(it), middle + it])
    };
    let mut members = around(start - start % alignment, NEARBY_BYTES + 1);
    members.any(|member| (member..member + alignment).all(is_defined))
        && (may_be_alone || around(start, LEAST_ROW_BYTES).any(starts_gap))
}

/// Whether a store looks like a piece of a struct's copy. Another piece is then beside it, in the program and in memory.
fn is_piece(program: &Program, step: usize) -> bool {
    let Some((base, offset)) = destination(program, step) else {
        return false;
    };
    let nearby = step.saturating_sub(NEARBY_STEPS)..program.steps.len().min(step + NEARBY_STEPS);
    let mut others = nearby.filter_map(|other| destination(program, other));
    others.any(|other| other.0 == base && (1..MEMBER_BYTES).contains(&other.1.abs_diff(offset)))
}

/// The base and the offset of a store's address. Unoptimised code adds a part of the offset just before the store.
fn destination(program: &Program, step: usize) -> Option<(Input, i64)> {
    let flows = &program.dataflow.flows;
    let (Rule::Store, Some(address)) = (&flows[step].rule, flows[step].address) else {
        return None;
    };
    let (row, earlier) = (
        address.base.rows().next(),
        &flows[step.saturating_sub(NEARBY_STEPS)..step],
    );
    let writer = earlier
        .iter()
        .rfind(|flow| flow.writes.iter().any(|write| Some(write.row) == row));
    if let Some(Algebra::Sum(base, addend)) = writer.map(|flow| flow.algebra)
        && let Some(addend) = program.constant(addend)
    {
        return Some((base, address.offset.wrapping_add((addend as i32).into())));
    }
    Some((address.base, address.offset))
}

/// Whether the undefined bits of a part of a bulk or tensor copy look like padding.
pub(super) fn is_in_copy(
    context: &Context<'_>,
    piece: &Piece,
    bits: &[u8],
    origin: Origin,
) -> bool {
    let is_gap = |bits: &[u8]| bits.iter().all(|&bits| bits == u8::MAX);
    if origin.is_computed || bits.chunks(CHUNK_BYTES).any(is_gap) {
        return false;
    }
    // A tensor's rows are stored in whole chunks, so each can end in a gap.
    if !matches!(piece.from, transfer::Origin::Memory(_)) {
        return true;
    }
    let mut gaps = bits.split(|&bits| bits == 0).filter(|gap| !gap.is_empty());
    let lacks_one_element =
        matches!((gaps.next(), gaps.next()), (Some(gap), None) if gap.len() >= LEAST_ELEMENT_BYTES);
    let may_be_alone = (piece.bytes as u64) < LEAST_ROW_BYTES;
    !lacks_one_element && lies_in_struct(context, origin.reading.source, may_be_alone)
}
