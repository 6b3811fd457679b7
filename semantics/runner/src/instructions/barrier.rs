//! Fences, and the barriers of a block and of a cluster.

use ptxgen_forms::number::Type;

use crate::context::Context;
use crate::decode::{Decoded, Decoder, unsupported};
use crate::memory::space::Space;
use crate::program::Op;
use crate::program::barrier::{Barrier, Tally, Vote};
use crate::registers::Lanes;
use crate::stop::{Awaited, Outcome, Stop};

/// The runner's memory needs no fence, so only the detector of hazards sees one.
pub(super) fn fence(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take_all();
    // Only the fence that acquires a tensor map has operands.
    if !decoder.instruction.operands.is_empty() {
        let map = decoder.address_at(0, Space::Generic)?;
        return Ok(Op::act(move |context| {
            for lane in context.active().iter() {
                let address = map.of_lane(&context.registers, lane);
                context.observe(|it| it.only(Lanes::only(lane)).acquire_map(address));
            }
            Ok(())
        }));
    }
    Ok(Op::act(|context| {
        context.observe(|it| it.fence());
        Ok(())
    }))
}

pub(super) fn of_block(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder
        .qualifiers
        .take_any(&["cta", "aligned", "sync", "red", "u32", "pred"]);
    let tally = decoder.qualifiers.choose(&[
        ("popc", Tally::Count),
        ("and", Tally::All),
        ("or", Tally::Any),
    ]);
    let (operands, vote) = match (tally, &decoder.instruction.operands[..]) {
        (Some(tally), [result, operands @ .., predicate]) => {
            let (result, predicate) = (
                decoder.output(result)?,
                decoder.input(predicate, Type::PREDICATE)?,
            );
            (
                operands,
                Some(Vote {
                    tally,
                    predicate,
                    result,
                }),
            )
        }
        (_, operands) => (operands, None),
    };
    let (id, threads) = match operands {
        [id] => (id, None),
        [id, threads] => (id, Some(decoder.input(threads, Type::U32)?)),
        _ => return unsupported("it needs a barrier's number, and at most a count of threads"),
    };
    Ok(Op::Barrier(Box::new(Barrier {
        id: decoder.input(id, Type::U32)?,
        threads,
        waits: !decoder.qualifiers.take("arrive"),
        vote,
    })))
}

pub(super) fn of_cluster(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take_ordering();
    let is_aligned = decoder.qualifiers.take("aligned");
    let action: Option<fn(&mut Context<'_>) -> Outcome> = decoder.qualifiers.choose(&[
        ("arrive", arrive_at_cluster as _),
        ("wait", wait_for_cluster as _),
    ]);
    action.map_or_else(
        || unsupported("it neither arrives nor waits"),
        |it| {
            Ok(if is_aligned {
                Op::together(it)
            } else {
                Op::act(it)
            })
        },
    )
}

fn arrive_at_cluster(context: &mut Context<'_>) -> Outcome {
    let (lanes, barrier) = (context.registers.active, &mut context.cluster.barrier);
    let counted = context.warp.counted_by(barrier);
    if !(counted & lanes).is_empty() {
        let message = "the thread arrives at the cluster's barrier again before that has completed";
        return Err(Stop::illegal(message).in_lane((counted & lanes).first()));
    }
    context.warp.latest_arrivals = (barrier.generation, counted | lanes);
    context.warp.arrived_at_cluster = context.warp.arrived_at_cluster | lanes;
    let generation = barrier.generation;
    barrier.arrive(lanes.count());
    context.observe(|it| it.arrive_at_cluster(generation));
    context.note_change();
    Ok(())
}

/// A thread that has not arrived waits for itself too, and so for ever.
fn wait_for_cluster(context: &mut Context<'_>) -> Outcome {
    let (lanes, warp) = (context.registers.active, &mut *context.warp);
    let has_completed = warp.arrived_at_cluster - warp.counted_by(&context.cluster.barrier);
    if !has_completed.covers(lanes) {
        return Err(Stop::Waits(Awaited::ClusterBarrier));
    }
    warp.arrived_at_cluster = warp.arrived_at_cluster - lanes;
    let generation = context.cluster.barrier.generation;
    context.observe(|it| it.pass_cluster(generation));
    Ok(())
}
