//! Stores and atomic operations. They pass undefined bits on to shared and local memory, and in global memory those are
//! results.

use super::operands::{Act, define_results, undefined_lanes};
use super::origin::Origin;
use super::origins::Origins;
use super::report::{self, Use};
use super::trial::{self, Inputs, Trial};
use super::{padding, shadow};
use crate::context::Context;
use crate::memory::marks::{Captured, DEFINED, Mode};
use crate::memory::space::Location;
use crate::program::dataflow::{Combination, Flow, Update};
use crate::stop::Outcome;

pub(super) fn is_global(generic: u64) -> bool {
    matches!(Location::of(generic), Location::Global(_))
}

pub(super) fn store(context: &mut Context<'_>, act: Act<'_>) -> Outcome {
    let flow = &context.program.dataflow.flows[context.step];
    act(context)?;
    if undefined_lanes(context, flow).is_empty() {
        return Ok(());
    }
    let (mut origins, mut inputs) = (Origins::default(), Inputs::default());
    origins.add_inputs(context, flow, &[]);
    inputs.save(context, flow);
    let actual = writes(context, act);
    inputs.alter(context, Trial::Flipped);
    let flipped = writes(context, act);
    inputs.restore(context);
    let mut results = Vec::new();
    for (actual, mut undefined) in actual.into_iter().zip(flipped) {
        let Captured { lane, generic, .. } = actual;
        for (bits, byte) in undefined.bytes.iter_mut().zip(&actual.bytes) {
            *bits ^= byte;
        }
        let Some(origin) = origins.blamed(lane) else {
            continue;
        };
        if !is_global(generic) {
            mark_bytes(context, generic, lane, &undefined.bytes, origin)?;
        } else if undefined.bytes.iter().any(|&bits| bits != 0) {
            results.push((actual, undefined.bytes, origin));
        }
    }
    let is_in_every_lane = results.len() >= context.active().count() as usize;
    for (write, undefined, origin) in results {
        if padding::is_in_store(context, &write, &undefined, origin, is_in_every_lane) {
            report::note(context, write.lane, Use::Padding, origin);
        } else {
            report::fault(context, write.lane, Use::Result, origin);
        }
    }
    Ok(())
}

/// What a store would write.
fn writes(context: &mut Context<'_>, act: Act<'_>) -> Vec<Captured> {
    // A store that stops here has an undefined stride, and the writes before that are still of use.
    let _ = trial::rehearse(context, Mode::Capturing, act);
    std::mem::take(&mut context.memory.probe.captured)
}

/// Says which bits are undefined among some bytes that a lane has written to shared or local memory.
pub(super) fn mark_bytes(
    context: &mut Context<'_>,
    generic: u64,
    lane: usize,
    undefined: &[u8],
    origin: Origin,
) -> Outcome {
    let memory = &mut context.memory;
    memory.set_marks(generic, lane, undefined.len(), DEFINED);
    memory.clear_marks(generic, lane, undefined);
    origin.store(context, generic, lane, undefined)
}

/// The undefined bits of at most 16 bytes.
#[derive(Clone, Copy)]
struct Undefined {
    bits: u128,
    origin: Origin,
}

/// One lane's part in an atomic operation.
struct Change {
    lane: usize,
    generic: u64,
    old: Option<Undefined>,
    new: Option<Undefined>,
}

/// `atom` and `red`.
pub(super) fn update(
    context: &mut Context<'_>,
    flow: &Flow,
    update: &Update,
    act: Act<'_>,
) -> Outcome {
    let changes = changes(context, flow, update);
    act(context)?;
    define_results(context, flow);
    for change in changes {
        let Change { lane, generic, .. } = change;
        if let Some(Undefined { bits, origin }) = change.old {
            let origin = origin.renamed(context);
            for (place, write) in flow.writes.iter().enumerate() {
                let bits = bits.unbounded_shr(32 * place as u32) as u32 & write.mask;
                shadow::mark(context, write.row, lane, bits, origin)?;
            }
        }
        match change.new {
            None => context
                .memory
                .set_marks(generic, lane, update.bytes, DEFINED),
            Some(new) if is_global(generic) => {
                report::fault(context, lane, Use::Result, new.origin);
            }
            Some(Undefined { bits, origin }) => {
                let (bytes, origin) = (bits.to_le_bytes(), origin.renamed(context));
                let bytes = &bytes[..update.bytes.min(bytes.len())];
                mark_bytes(context, generic, lane, bytes, origin)?;
            }
        }
    }
    Ok(())
}

/// What the lanes that meet undefined bits will do, in their order.
fn changes(context: &Context<'_>, flow: &Flow, update: &Update) -> Vec<Change> {
    let (address, bytes) = (update.address, update.bytes.min(size_of::<u128>()));
    let (with_operands, mut changes) = (undefined_lanes(context, flow), Vec::<Change>::new());
    let origins = (!with_operands.is_empty()).then(|| {
        let mut origins = Origins::default();
        origins.add_inputs(context, flow, &[]);
        origins
    });
    let whole = u128::MAX >> (128 - 8 * bytes);
    for lane in context.active().iter() {
        let own = address.of_lane(&context.registers, lane);
        let generic = address.space.to_generic(own, context.warp.rank);
        let earlier = changes.iter().rfind(|change| change.generic == generic);
        let old = match earlier {
            Some(earlier) => earlier.new,
            None => in_memory(context, generic, lane, bytes),
        };
        let value = |input| u128::from(context.registers.value(input, lane));
        let new = match (origins.as_ref().and_then(|it| it.get(lane)), old) {
            (Some(origin), _) => Some((whole, origin)),
            (None, Some(Undefined { bits, origin })) => match update.combination {
                Combination::Replace => None,
                Combination::And(operand) => Some((bits & value(operand), origin)),
                Combination::Or(operand) => Some((bits & !value(operand), origin)),
                Combination::Other => Some((whole, origin)),
            },
            (None, None) => continue,
        };
        let new = new.filter(|&(bits, _)| bits != 0);
        let new = new.map(|(bits, origin)| Undefined {
            bits,
            origin: origin.computed(),
        });
        changes.push(Change {
            lane,
            generic,
            old,
            new,
        });
    }
    changes
}

fn in_memory(context: &Context<'_>, generic: u64, lane: usize, bytes: usize) -> Option<Undefined> {
    if !context.memory.may_be_undefined(generic, lane, bytes) {
        return None;
    }
    let mut bits = 0;
    for (place, address) in (generic..).take(bytes).enumerate() {
        bits |= u128::from(!context.memory.mark(address, lane)) << (8 * place);
    }
    (bits != 0).then(|| {
        let first = generic + u64::from(bits.trailing_zeros() / 8);
        let origin = Origin::of_byte(context, first, lane);
        Undefined { bits, origin }
    })
}
