//! Tells a struct's padding from a missing value, among the undefined bits that reach global memory.
//!
//! Padding is only ever copied, and it is copied with defined bytes.

use super::origin::{Origin, Source};
use crate::program::Program;
use crate::program::dataflow::{Algebra, Rule};
use crate::registers::Input;
use crate::state::rework::CHUNK_BYTES;
use crate::state::transfer::{self, Piece};

/// The pieces of a struct's copy are within so many steps of each other.
const NEARBY_STEPS: usize = 16;
/// A struct is copied in pieces that are narrower than its widest member, which has at most so many bytes.
const MEMBER_BYTES: u64 = 8;
/// A single gap of so many bytes in a bulk copy is a missing element. Padding would recur.
const LEAST_ELEMENT_BYTES: usize = 4;

/// Whether the undefined bits of one thread's store look like padding.
pub(super) fn is_in_store(bytes: &[u8], undefined: &[u8], origin: Origin) -> bool {
    let has_defined_bits = undefined.iter().any(|&bits| bits != u8::MAX);
    let mut pairs = bytes.iter().zip(undefined);
    // A narrow value from memory that has been widened with zeros is still a value, and padding never comes first.
    let is_widened = !matches!(origin.reading.source, Source::Register { .. })
        && undefined[0] != 0
        && pairs.all(|(byte, undefined)| byte & !undefined == 0);
    has_defined_bits && !origin.is_computed && !is_widened
}

/// Whether a store looks like the piece of a struct's copy that has only padding. Another piece is then beside it, in
/// the program and in memory.
pub(super) fn is_piece(program: &Program, step: usize, origin: Origin) -> bool {
    if origin.is_computed || !origin.reading.is_in_gap {
        return false;
    }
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
pub(super) fn is_in_copy(piece: &Piece, bits: &[u8], origin: Origin) -> bool {
    let is_gap = |bits: &[u8]| bits.iter().all(|&bits| bits == u8::MAX);
    let mut gaps = bits.split(|&bits| bits == 0).filter(|gap| !gap.is_empty());
    // A tensor's rows are stored in whole chunks, so each can end in a gap.
    let lacks_one_element = matches!(piece.from, transfer::Origin::Memory(_))
        && matches!((gaps.next(), gaps.next()), (Some(gap), None) if gap.len() >= LEAST_ELEMENT_BYTES);
    !origin.is_computed && !lacks_one_element && !bits.chunks(CHUNK_BYTES).any(is_gap)
}
