//! The arguments and the results of calls, and a new frame.

use super::operands::begin;
use super::origin::Origin;
use super::report::{self, Use};
use super::shadow;
use super::stores::mark_bytes;
use crate::context::Context;
use crate::memory::marks::DEFINED;
use crate::memory::space::{LOCAL_WINDOW, STACK_START};
use crate::program::{Function, Holder};
use crate::registers::{Input, Output};
use crate::stop::Outcome;

/// A call makes only so many bytes of its frame unwritten again, so that its time is bounded.
const MOST_CLEARED_BYTES: u32 = 1024;
const ROW_BYTES: usize = size_of::<u32>();

/// An undefined byte of one lane's argument or result.
pub(crate) struct Passed {
    holder: usize,
    offset: usize,
    lane: usize,
    bits: u8,
    origin: Origin,
}

/// The generic address of a place in the running function's frame.
fn in_frame(context: &Context<'_>, offset: u32) -> u64 {
    let start = u64::from(STACK_START) + u64::from(context.memory.frame().base);
    LOCAL_WINDOW | (start + u64::from(offset))
}

/// The row that has a byte of some words, and the byte's lowest bit there.
fn place_of(words: &[(Input, Output)], width: usize, offset: usize) -> Option<(u32, usize)> {
    let (input, _) = words.get(offset.checked_div(width)?)?;
    let row = input.rows().nth(offset % width / ROW_BYTES)?;
    Some((row, 8 * (offset % width % ROW_BYTES)))
}

/// The undefined bytes that the active lanes have in some holders.
pub(crate) fn undefined_in(context: &mut Context<'_>, holders: &[Holder]) -> Vec<Passed> {
    let mut passed = Vec::new();
    if !context.grid.finds_hazards {
        return passed;
    }
    begin(context);
    let (context, shadow) = (&*context, &context.warp.values.shadow);
    for (index, holder) in holders.iter().enumerate() {
        let mut add = |offset: usize, lane: usize, bits: u8, origin: &dyn Fn() -> Origin| {
            if bits != 0 {
                passed.push(Passed {
                    holder: index,
                    offset,
                    lane,
                    bits,
                    origin: origin(),
                });
            }
        };
        match holder {
            Holder::Frame(extent) => {
                let (start, memory) = (in_frame(context, extent.start), &context.memory);
                let has_any = |lane| memory.may_be_undefined(start, lane, holder.bytes());
                for lane in context.active().filter(has_any).iter() {
                    for (offset, address) in (start..).take(holder.bytes()).enumerate() {
                        let origin = || Origin::of_byte(context, address, lane);
                        add(offset, lane, !memory.mark(address, lane), &origin);
                    }
                }
            }
            Holder::Words { words, bytes } => {
                for offset in 0..holder.bytes() {
                    let Some((row, shift)) = place_of(words, *bytes, offset) else {
                        continue;
                    };
                    for lane in (shadow.lanes(row) & context.active()).iter() {
                        let origin = || Origin::of_row(context, row, lane);
                        add(
                            offset,
                            lane,
                            (shadow.bits(row)[lane] >> shift) as u8,
                            &origin,
                        );
                    }
                }
            }
            Holder::Decimal(_) => {}
        }
    }
    passed
}

/// Says that the active lanes have written some holders, with what [`undefined_in`] found in the sources.
pub(crate) fn pass(context: &mut Context<'_>, holders: &[Holder], passed: &[Passed]) -> Outcome {
    if !context.grid.finds_hazards {
        return Ok(());
    }
    begin(context);
    let active = context.active();
    for holder in holders {
        match holder {
            Holder::Frame(extent) => {
                let (start, bytes) = (in_frame(context, extent.start), holder.bytes());
                for lane in active.iter() {
                    context.memory.set_marks(start, lane, bytes, DEFINED);
                }
            }
            Holder::Words { words, .. } => {
                for row in words.iter().flat_map(|(input, _)| input.rows()) {
                    context.warp.values.shadow.define(row, active);
                }
            }
            Holder::Decimal(_) => {}
        }
    }
    for byte in passed {
        match holders.get(byte.holder) {
            Some(Holder::Frame(extent)) if byte.offset < extent.bytes as usize => {
                let address = in_frame(context, extent.start) + byte.offset as u64;
                mark_bytes(context, address, byte.lane, &[byte.bits], byte.origin)?;
            }
            Some(Holder::Words { words, bytes }) => {
                if let Some((row, shift)) = place_of(words, *bytes, byte.offset) {
                    let bits = u32::from(byte.bits) << shift;
                    shadow::mark(context, row, byte.lane, bits, byte.origin)?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Makes the registers and the variables of a function unwritten for the lanes that have just entered it.
pub(crate) fn enter(context: &mut Context<'_>, function: &Function) {
    if !context.grid.finds_hazards {
        return;
    }
    begin(context);
    let (active, frame) = (context.active(), context.memory.frame());
    let values = &mut context.warp.values;
    values.shadow.clear(function.rows, active);
    values.products.forget_from(frame.first_row);
    let (start, bytes) = (in_frame(context, 0), frame.top - frame.base);
    let bytes = bytes.min(MOST_CLEARED_BYTES);
    for lane in active.iter() {
        context.memory.set_marks(start, lane, bytes as usize, 0);
        Origin::forget(context, start, lane, bytes.into());
    }
}

/// Checks the arguments of one of the driver's functions.
pub(crate) fn check_arguments(context: &mut Context<'_>, arguments: &[Holder]) {
    if let Some(byte) = undefined_in(context, arguments).first() {
        report::fault(context, byte.lane, Use::Operand, byte.origin);
    }
}
