//! Asynchronous copies. Their sources must be written when they start, so their undefined bits are found then.

use super::origin::Origin;
use super::padding;
use super::report::{self, Use};
use super::stores::is_global;
use crate::context::Context;
use crate::instructions::words::Words;
use crate::registers::Input;
use crate::state::rework::Rework;
use crate::state::transfer::{self, Landing, Transfer};
use crate::stop::Outcome;

/// Reports the undefined bits that a lane's copy takes to global memory, and lists those that it takes to shared memory.
pub(crate) fn follow_copy(
    context: &mut Context<'_>,
    transfer: &mut Transfer,
    lane: usize,
) -> Outcome {
    let is_reduction = matches!(transfer.landing, Landing::Reduce(_));
    for piece in &transfer.pieces {
        let source = match piece.from {
            transfer::Origin::Memory(from) => Some((from, None)),
            transfer::Origin::Reworked(from, rework) => Some((from, Some(rework))),
            transfer::Origin::Pattern(_) => None,
        };
        let old = is_reduction.then_some((piece.to, None));
        for (from, rework) in source.into_iter().chain(old) {
            let Some((mut bits, mut origin)) = undefined_at(context, from, lane, piece.bytes)
            else {
                continue;
            };
            origin.is_computed |= is_reduction;
            if let Some(rework) = rework {
                let moving = Rework {
                    rounds_to_tf32: false,
                    ..rework
                };
                moving.apply(&mut bits);
            }
            if !is_global(piece.to) {
                origin.store(context, piece.to, lane, &bits)?;
                transfer.undefined.push((piece.to, bits));
            } else if padding::is_in_copy(context, piece, &bits, origin) {
                report::note(context, lane, Use::Padding, origin);
            } else {
                report::fault(context, lane, Use::Result, origin);
            }
        }
    }
    Ok(())
}

/// The undefined bits of a run of bytes, if it has any.
fn undefined_at(
    context: &Context<'_>,
    generic: u64,
    lane: usize,
    bytes: usize,
) -> Option<(Vec<u8>, Origin)> {
    if !context.memory.may_be_undefined(generic, lane, bytes) {
        return None;
    }
    let (mut bits, mut origin) = (Vec::with_capacity(bytes), None);
    for address in (generic..).take(bytes) {
        let undefined = !context.memory.mark(address, lane);
        if undefined != 0 {
            Origin::of_byte(context, address, lane).offer_to(&mut origin);
        }
        bits.push(undefined);
    }
    Some((bits, origin?))
}

/// The undefined bits that a lane's registers bring to another block's shared memory.
pub(crate) fn follow_words(
    context: &mut Context<'_>,
    words: &Words<Input>,
    lane: usize,
    to: u64,
) -> Outcome<Vec<(u64, Vec<u8>)>> {
    let mut undefined = Vec::new();
    if !context.grid.finds_hazards {
        return Ok(undefined);
    }
    let width = words.bytes_in_word;
    for (start, input) in (to..).step_by(width).zip(&words.registers) {
        let halves = (start..start + width as u64).step_by(size_of::<u32>());
        for (address, row) in halves.zip(input.rows()) {
            let shadow = &context.warp.values.shadow;
            if shadow.lanes(row).has(lane) {
                let bits = shadow.bits(row)[lane].to_le_bytes();
                let origin = Origin::of_row(context, row, lane);
                let bits = &bits[..width.min(bits.len())];
                origin.store(context, address, lane, bits)?;
                undefined.push((address, bits.to_vec()));
            }
        }
    }
    Ok(undefined)
}
