//! The operations on an mbarrier.

use ptxgen_forms::number::Type;
use ptxgen_syntax::OperandKind;

use crate::context::Context;
use crate::decode::{Address, B64, Decoded, Decoder, unsupported};
use crate::fault::FaultKind;
use crate::hazards::MbarrierUse;
use crate::memory::space::Space;
use crate::program::Op;
use crate::registers::{Input, Lanes, Output, joined, per_lane, truth};
use crate::state::mbarrier::Mbarrier;
use crate::state::warp::Polled;
use crate::stop::{Outcome, Stop};

pub(super) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take_ordering();
    decoder.qualifiers.take_any(&["b64", "layout::v0"]);
    let space = decoder.qualifiers.take_space();
    let Some(operation) = decoder.qualifiers.take_with(Some) else {
        return unsupported("it has no operation");
    };
    match operation {
        "init" => {
            let (address, count) = (
                decoder.address_at(0, space)?,
                decoder.input_at(1, Type::U32)?,
            );
            let has_second_layout = decoder.qualifiers.take("layout::v1");
            Ok(for_each_lane(
                address,
                Some(MbarrierUse::Init),
                move |context, lane, generic| {
                    let count = context.registers.read(count)[lane];
                    context
                        .memory
                        .mbarrier_mut(generic)
                        .initialize(count, has_second_layout)
                },
            ))
        }
        "inval" => Ok(for_each_lane(
            decoder.address_at(0, space)?,
            Some(MbarrierUse::Invalidate),
            |context, _, generic| {
                *context.memory.mbarrier_mut(generic) = Mbarrier::default();
                Ok(())
            },
        )),
        "expect_tx" | "complete_tx" => {
            let (address, bytes) = (
                decoder.address_at(0, space)?,
                decoder.input_at(1, Type::U32)?,
            );
            let sign = if operation == "expect_tx" { 1 } else { -1 };
            Ok(for_each_lane(
                address,
                Some(MbarrierUse::Other),
                move |context, lane, generic| {
                    let bytes = i64::from(context.registers.read(bytes)[lane]);
                    context
                        .memory
                        .mbarrier_mut(generic)
                        .expect_bytes(sign * bytes)
                },
            ))
        }
        "arrive" | "arrive_drop" => arrive(decoder, space, operation == "arrive_drop"),
        "test_wait" | "try_wait" => wait(decoder, space),
        "pending_count" => {
            let (result, state) = (decoder.output_at(0)?, decoder.input_at(1, B64)?);
            Ok(Op::act(move |context| {
                let counts = *context.registers.row(state.high);
                context.registers.write(result, &counts);
                Ok(())
            }))
        }
        "check_layout" => {
            let (result, is_second) =
                (decoder.output_at(0)?, decoder.qualifiers.take("layout::v1"));
            Ok(for_each_lane(
                decoder.address_at(1, space)?,
                Some(MbarrierUse::Other),
                move |context, lane, generic| {
                    let has_it =
                        context.memory.mbarrier_mut(generic).has_second_layout == is_second;
                    context.registers.set(result, lane, truth(has_it).into());
                    Ok(())
                },
            ))
        }
        _ => unsupported(format!("the runner has no meaning for its `.{operation}`")),
    }
}

/// Runs an action for each lane, with the generic address of the lane's mbarrier. A copy, which uses its mbarrier only
/// later, has no `used`.
pub(super) fn for_each_lane(
    address: Address,
    used: Option<MbarrierUse>,
    action: impl Fn(&mut Context<'_>, usize, u64) -> Outcome + Send + Sync + 'static,
) -> Op {
    Op::act(move |context| {
        let (addresses, mut left) = (address.of_all(&context.registers), context.active());
        while !left.is_empty() {
            let (first, start) = (left.first(), addresses[left.first()]);
            let generic = context.memory.mbarrier_address(address.space, start);
            let generic = generic.map_err(|stop| stop.in_lane(first))?;
            let (alike, before) = (
                left.filter(|lane| addresses[lane] == start),
                context.memory.mbarrier(generic).copied(),
            );
            for lane in alike.iter() {
                action(context, lane, generic).map_err(|stop| stop.in_lane(lane))?;
            }
            if let Some(used) = used {
                context.observe(|it| it.only(alike).use_mbarrier(used, generic, before));
            }
            left = left - alike;
        }
        Ok(())
    })
}

/// The state that an arrival gives has the phase in its lower half, and the arrivals that were missing in its upper.
fn arrive(decoder: &mut Decoder<'_, '_>, space: Space, drops: bool) -> Decoded<Op> {
    let (state, address) = (decoder.output_at(0)?, decoder.address_at(1, space)?);
    let must_not_complete = decoder.qualifiers.take("noComplete");
    let last = match decoder.operand(2) {
        Ok(operand) => decoder.input(operand, Type::U32)?,
        Err(_) => decoder.constant(1),
    };
    let (bytes, count) = match decoder.qualifiers.take("expect_tx") {
        true => (last, decoder.constant(1)),
        false => (decoder.constant(0), last),
    };
    Ok(for_each_lane(
        address,
        Some(MbarrierUse::Arrival),
        move |context, lane, generic| {
            let [bytes, count] = [bytes, count].map(|input| context.registers.read(input)[lane]);
            let mbarrier = context.memory.mbarrier_mut(generic);
            let before = mbarrier.state;
            if bytes > 0 {
                mbarrier.expect_bytes(bytes.into())?;
            }
            if drops {
                mbarrier.drop_arrivals(count);
            }
            mbarrier.arrive(count);
            if must_not_complete && mbarrier.state.phase != before.phase {
                return Err(Stop::illegal(
                    "an arrival with `.noComplete` completes the mbarrier's phase",
                ));
            }
            context
                .registers
                .set(state, lane, joined(before.phase, before.missing_arrivals));
            Ok(())
        },
    ))
}

/// A `try_wait` never suspends its thread, which is one thing that it may do.
fn wait(decoder: &mut Decoder<'_, '_>, space: Space) -> Decoded<Op> {
    // The two kinds of phase differ only once a copy reports a failure, and none does here.
    decoder
        .qualifiers
        .take_any(&["parity", "phase_type::primary", "phase_type::conditional"]);
    let operands = &decoder.instruction.operands;
    let is_address =
        |it: &ptxgen_syntax::Operand<'_>| matches!(it.kind, OperandKind::Address { .. });
    let place = operands.iter().position(is_address).unwrap_or(1);
    let mut results = Vec::new();
    for operand in operands.iter().take(place) {
        match &operand.kind {
            OperandKind::Pair(pair) => {
                results.extend([decoder.output(&pair[0])?, decoder.output(&pair[1])?])
            }
            _ => results.push(decoder.output(operand)?),
        }
    }
    let (address, parity) = (
        decoder.address_at(place, space)?,
        decoder.input_at(place + 1, B64)?,
    );
    let Some((&result, reports)) = results.split_first() else {
        return unsupported("it has no result");
    };
    let reports: Vec<Output> = reports.to_vec();
    Ok(Op::act(move |context| {
        let complete = completed_lanes(context, address, parity)?;
        let truths = per_lane(|lane| truth(complete.covers(Lanes::only(lane))));
        context.registers.write(result, &truths);
        for &report in &reports {
            context.registers.fill(report, 0);
        }
        Ok(())
    }))
}

fn completed_lanes(context: &mut Context<'_>, address: Address, parity: Input) -> Outcome<Lanes> {
    let (addresses, parities) = (
        address.of_all(&context.registers),
        *context.registers.read(parity),
    );
    let (mut left, mut complete) = (context.active(), Lanes::NONE);
    while !left.is_empty() {
        let first = left.first();
        let alike = left.filter(|lane| {
            addresses[lane] == addresses[first] && parities[lane] == parities[first]
        });
        let generic = context
            .memory
            .mbarrier_address(address.space, addresses[first]);
        let generic = generic.map_err(|stop| stop.in_lane(first))?;
        if !Space::Shared.contains(generic, context.warp.rank) {
            let message = "a thread can wait only for an mbarrier of its own block";
            return Err(Stop::fault(FaultKind::OutOfBounds, message).in_lane(first));
        }
        let mbarrier = context.memory.mbarrier(generic);
        let mut is_complete = mbarrier.is_some_and(|it| it.has_completed(parities[first]));
        if is_complete && mbarrier.is_some_and(|it| it.is_unseen) {
            (is_complete, context.memory.mbarrier_mut(generic).is_unseen) = (false, false);
        }
        if is_complete {
            complete = complete | alike;
        } else {
            context.note_poll(Polled::Mbarrier(generic));
        }
        context.observe(|it| it.only(alike).wait_for_mbarrier(generic, is_complete));
        left = left - alike;
    }
    Ok(complete)
}
