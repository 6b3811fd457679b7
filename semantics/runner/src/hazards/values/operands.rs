//! What every kind of step does with the undefined bits of its operands.

use super::origin::Origin;
use super::report::{self, Use};
use crate::context::Context;
use crate::memory::marks::Mode;
use crate::program::dataflow::Flow;
use crate::registers::Lanes;
use crate::stop::Outcome;

/// What a step does.
pub(super) type Act<'a> = &'a dyn Fn(&mut Context<'_>) -> Outcome;

/// Turns to the running function's registers. This comes before any other call with a new context.
#[inline]
pub(crate) fn begin(context: &mut Context<'_>) {
    let (first_row, rows) = (
        context.memory.frame().first_row,
        context.registers.rows.len(),
    );
    context.warp.values.shadow.turn_to(first_row, rows);
}

/// Runs a step, and lists the lane and the address of each of its reads of undefined memory.
#[inline]
pub(super) fn watch(context: &mut Context<'_>, act: Act<'_>) -> (Outcome, Vec<(usize, u64)>) {
    context.memory.probe.mode = Mode::Watching;
    let outcome = act(context);
    let probe = &mut context.memory.probe;
    probe.mode = Mode::Plain;
    (outcome, std::mem::take(probe.undefined_reads.get_mut()))
}

/// The active lanes in which any of a step's inputs is undefined.
#[inline]
pub(super) fn undefined_lanes(context: &Context<'_>, flow: &Flow) -> Lanes {
    let mut lanes = Lanes::NONE;
    for read in &flow.reads {
        lanes = lanes | context.warp.values.shadow.lanes(read.row);
    }
    lanes & context.active()
}

#[inline]
pub(crate) fn define_results(context: &mut Context<'_>, flow: &Flow) {
    let active = context.active();
    for write in &flow.writes {
        context.warp.values.shadow.define(write.row, active);
    }
}

#[inline]
pub(super) fn check_row(context: &mut Context<'_>, row: u32, lanes: Lanes, used: Use) {
    let undefined = context.warp.values.shadow.lanes(row) & lanes;
    if !undefined.is_empty() {
        let origin = Origin::of_row(context, row, undefined.first());
        report::fault(context, undefined.first(), used, origin);
    }
}

pub(super) fn check_reads(context: &mut Context<'_>, flow: &Flow, used: Use) {
    for read in &flow.reads {
        check_row(context, read.row, context.active(), used);
    }
}
