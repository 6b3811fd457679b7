//! The instructions that make or test addresses.

use ptxgen_forms::number::Type;

use crate::context::Context;
use crate::decode::{B64, Decoded, Decoder};
use crate::memory::layout::aligned;
use crate::memory::space::{RANK_SHIFT, STACK_START, Space, WITHIN_WINDOW, in_block};
use crate::program::Op;
use crate::registers::{Output, per_lane, truth};
use crate::stop::{Outcome, Stop};

/// `alloca` aligns to this if it is not told otherwise.
const ALLOCA_ALIGNMENT: i64 = 8;

pub(super) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    let (opcode, space) = (decoder.opcode(), decoder.qualifiers.take_space());
    if opcode != "isspacep" {
        decoder.qualifiers.take_type()?;
    }
    let is_from_generic = opcode == "isspacep" || decoder.qualifiers.take("to");
    let result = decoder.output_at(0)?;
    let source = decoder.address(
        decoder.operand(1)?,
        if is_from_generic {
            Space::Generic
        } else {
            space
        },
    )?;
    let mapped = move |change: fn(Space, u64, usize) -> u64| {
        Op::act(move |context| {
            let (addresses, rank) = (source.of_all(&context.registers), context.warp.rank);
            let changed = per_lane(|lane| change(space, addresses[lane], rank));
            context.registers.write_wide(result, &changed);
            Ok(())
        })
    };
    Ok(match opcode {
        "cvta" if space == Space::Global => Op::act(move |context| {
            let addresses = source.of_all(&context.registers);
            context.registers.write_wide(result, &addresses);
            Ok(())
        }),
        "cvta" if is_from_generic => mapped(|_, address, _| address & WITHIN_WINDOW),
        "cvta" => mapped(Space::to_generic),
        "isspacep" => mapped(|space, address, rank| truth(space.contains(address, rank)).into()),
        "getctarank" => mapped(|_, address, _| (address & WITHIN_WINDOW) >> RANK_SHIFT),
        _ => {
            let rank = decoder.input_at(2, Type::U32)?;
            Op::act(move |context| {
                let (addresses, ranks) = (
                    source.of_all(&context.registers),
                    context.registers.read(rank),
                );
                let mapped = per_lane(|lane| in_block(addresses[lane], ranks[lane] as usize));
                context.registers.write_wide(result, &mapped);
                Ok(())
            })
        }
    })
}

/// A cache policy is opaque, and the runner has no cache that would read it.
pub(super) fn policy(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take_all();
    let result = decoder.output_at(0)?;
    Ok(Op::act(move |context| {
        context.registers.fill(result, 0);
        Ok(())
    }))
}

/// `alloca`, `stacksave` and `stackrestore`. Lanes that run together have one top of the stack, which is the highest
/// that any of them needs.
pub(super) fn stack(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take_type()?;
    let greatest = |context: &Context<'_>, input| {
        let values = context
            .active()
            .iter()
            .map(|lane| context.registers.value(input, lane));
        values.max().unwrap_or(0)
    };
    Ok(match decoder.opcode() {
        "stacksave" => {
            let result = decoder.output_at(0)?;
            Op::act(move |context| {
                let top = STACK_START + context.memory.frame().top;
                context.registers.fill(result, top.into());
                Ok(())
            })
        }
        "stackrestore" => {
            let saved = decoder.input_at(0, B64)?;
            // Lanes whose guard is false keep their memory, and they share the top with the others.
            if decoder.instruction.guard.is_some() {
                return Ok(Op::without_effect());
            }
            Op::act(move |context| restore(context, greatest(context, saved)))
        }
        _ => {
            let (result, size) = (decoder.output_at(0)?, decoder.input_at(1, B64)?);
            let align = decoder
                .operand(2)
                .map_or(Ok(ALLOCA_ALIGNMENT), |it| decoder.integer(it))?;
            Op::act(move |context| allocate(context, result, greatest(context, size), align as u64))
        }
    })
}

fn allocate(context: &mut Context<'_>, result: Output, size: u64, align: u64) -> Outcome {
    let start = aligned(context.memory.frame().top.into(), align);
    let top = context
        .memory
        .stacks
        .reserve(start.saturating_add(size), &mut context.cluster.budget)?;
    context.memory.set_top(top);
    context
        .registers
        .fill(result, u64::from(STACK_START) + start);
    Ok(())
}

fn restore(context: &mut Context<'_>, saved: u64) -> Outcome {
    let frame = context.memory.frame();
    let lowest = frame.base + context.memory.layout.frames[frame.function].bytes;
    let top = (saved as u32).wrapping_sub(STACK_START);
    if !(lowest..=frame.top).contains(&top) {
        return Err(Stop::illegal(
            "`stackrestore` got a value that no `stacksave` of this call gave",
        ));
    }
    context.memory.set_top(top);
    Ok(())
}
