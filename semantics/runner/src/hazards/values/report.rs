//! The words for an undefined value that is used.

use super::origin::{Origin, Source};
use super::origins::Origins;
use crate::context::Context;
use crate::hazards::{Finding, Gravity, HazardKind, Party};
use crate::memory::global::is_in_heap;
use crate::memory::layout::variable_before;
use crate::memory::quoted;
use crate::registers::{Lanes, Output};

/// What an undefined value must not reach.
#[derive(Debug, Clone, Copy)]
pub(super) enum Use {
    Result,
    /// A result that is only copied, beside defined bytes.
    Padding,
    Printed,
    Address,
    Branch,
    /// A branch around statements that have no effect.
    Detour,
    /// The guard of a statement with an effect.
    Guard,
    /// Any other operand of a statement with an effect.
    Operand,
}

/// One mistake.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cause {
    /// A read of undefined memory or of an absent lane at this step.
    Read(u32),
    Register {
        function: u32,
        row: u32,
    },
    /// The product at this step, whose registers are used early.
    Product(u32),
    /// The group that starts at this step lacks a fence, or the warp has had none at all.
    Fence(Option<u32>),
}

impl Cause {
    fn of(origin: Origin) -> Self {
        match origin.reading.source {
            Source::Register { function, row } => Self::Register { function, row },
            _ => Self::Read(origin.reading.step),
        }
    }
}

/// Those among some lanes whose causes have no error yet. The others need not be followed further, which keeps a loop
/// that an undefined value makes endless from being slow as well.
#[inline]
pub(super) fn unreported(context: &Context<'_>, origins: &Origins, lanes: Lanes) -> Lanes {
    let values = &context.cluster.values;
    if !values.has_errors {
        return lanes;
    }
    let is_reported = |origin| {
        values
            .reported
            .contains(&(Cause::of(origin), Gravity::Fault))
    };
    lanes.filter(|lane| !origins.get(lane).is_some_and(is_reported))
}

impl Use {
    /// What the value reaches, and a noun for the statement.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Result => ("is written to global memory", "write"),
            Self::Padding => (
                "is copied to global memory beside defined bytes, as padding is",
                "write",
            ),
            Self::Detour => (
                "decides a branch around statements that only write registers",
                "branch",
            ),
            Self::Printed => ("is printed", "call"),
            Self::Address => ("is used in an address", "access"),
            Self::Branch => ("decides a branch", "branch"),
            Self::Guard => ("decides whether a statement runs", "use"),
            Self::Operand => ("is an operand of a statement with an effect", "use"),
        }
    }
}

/// Adds a finding at the running step, unless its cause has one.
pub(super) fn add(
    context: &mut Context<'_>,
    cause: Cause,
    kind: HazardKind,
    gravity: Gravity,
    describe: impl FnOnce(&Context<'_>) -> Finding,
) {
    let (step, cluster) = (context.step, &mut *context.cluster);
    if cluster.values.reported.insert((cause, gravity))
        && !cluster.findings.has(step, kind, gravity)
    {
        let finding = describe(context);
        context
            .cluster
            .findings
            .improve((step, kind, gravity), finding);
    }
}

/// Reports that a lane uses an undefined value at the running step.
#[cold]
pub(super) fn fault(context: &mut Context<'_>, lane: usize, used: Use, origin: Origin) {
    context.cluster.values.has_errors = true;
    add_use(context, lane, used.words(), origin, Gravity::Fault);
}

/// Reports a use that is likely to do no harm.
#[cold]
pub(super) fn note(context: &mut Context<'_>, lane: usize, used: Use, origin: Origin) {
    add_use(context, lane, used.words(), origin, Gravity::Tolerated);
}

fn add_use(
    context: &mut Context<'_>,
    lane: usize,
    (reaches, noun): (&str, &str),
    origin: Origin,
    gravity: Gravity,
) {
    let (cause, origin) = (Cause::of(origin), origin.reading);
    let kind = match origin.source {
        Source::AbsentLane(_) => HazardKind::Divergence,
        _ => HazardKind::Uninitialized,
    };
    add(context, cause, kind, gravity, |context| {
        let (value, cure) = describe(context, origin.source);
        let is_shuffle = kind == HazardKind::Divergence;
        let read = Party {
            cluster: context.cluster.number,
            rank: origin.rank.into(),
            warp: origin.warp.into(),
            lane: origin.lane.into(),
            step: origin.step as usize,
            does: if is_shuffle { "shuffle" } else { "read" }.to_owned(),
        };
        Finding {
            message: format!("{value}, and a value that comes from it {reaches}"),
            cure,
            access: context.party(lane, context.step, noun),
            other: Some(read),
        }
    });
}

/// A clause about the source, and the cure.
fn describe(context: &Context<'_>, source: Source) -> (String, String) {
    let (place, cure) = match source {
        Source::AbsentLane(lane) => {
            return (
                format!("a shuffle reads lane {lane}, which has exited, is not in the block or is not in the mask"),
                "let that lane take part in the `shfl.sync` and name it in the mask, or ignore what is read from it".to_owned(),
            );
        }
        Source::Register { function, row } => (
            register_name(context, function as usize, row),
            "give the register a value on every path, and before any guarded write, with a `mov`",
        ),
        Source::Local { function, offset } => {
            let variables = &context.memory.layout.frames[function as usize].variables;
            let place = match variable_before(variables, offset) {
                Some(variable) if variable.extent.holds(offset, 1) => {
                    let (offset, name) = (offset - variable.extent.start, &variable.name);
                    format!("offset {offset} of {} in local memory", quoted(name))
                }
                _ => "the memory from `alloca`".to_owned(),
            };
            (place, "write those bytes first, with `st.local`")
        }
        Source::Memory(address) if is_in_heap(address) => (
            context.memory.name(address),
            "write those bytes first, with `st`: `malloc` does not clear its blocks",
        ),
        Source::Memory(address) => (
            context.memory.name(address),
            "write those bytes first, with `st.shared` and then `bar.sync`: shared memory does not start as zeros",
        ),
    };
    (
        format!("{place} is read before it is written"),
        cure.to_owned(),
    )
}

pub(super) fn register_name(context: &Context<'_>, function: usize, row: u32) -> String {
    let names = &context.memory.layout.frames[function].register_names;
    let count = names.partition_point(|&(first_row, _)| first_row <= row);
    match names[..count].last() {
        _ if row == Output::CARRY.row => "the carry flag".to_owned(),
        Some((_, name)) if !name.is_empty() => format!("the register `{name}`"),
        _ => "a register".to_owned(),
    }
}
