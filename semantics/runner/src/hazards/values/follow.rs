//! Runs a step, and follows the undefined bits through it.

use super::origin::Origin;
use super::report::{self, Use};
use super::{branches, products, shuffle, stores, trial};
use crate::context::Context;
use crate::memory::marks::Mode;
use crate::memory::space::Space;
use crate::program::Op;
use crate::program::dataflow::{Flow, Rule};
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

/// Runs the context's step for its active lanes.
#[inline(always)]
pub(crate) fn run(context: &mut Context<'_>, act: Act<'_>) -> Outcome {
    let (brief, active) = (
        &context.program.dataflow.briefs[context.step],
        context.active(),
    );
    if context.warp.values.shadow.passes(brief, active) {
        return act(context);
    }
    follow(context, act)
}

#[inline(never)]
fn follow(context: &mut Context<'_>, act: Act<'_>) -> Outcome {
    settle_doubts(context)?;
    let flow = &context.program.dataflow.flows[context.step];
    let mut lanes = context.active() - flow.lanes_without_address;
    if flow.space() == Some(Space::Local) {
        lanes = lanes - context.warp.values.shadow.in_doubt;
    }
    for &row in &flow.addresses {
        check_row(context, row, lanes, Use::Address);
    }
    match &flow.rule {
        Rule::Effect => {
            check_reads(context, flow, Use::Operand);
            act(context)?;
            define_results(context, flow);
        }
        Rule::Pure(derivation) => trial::run(context, flow, *derivation, act)?,
        Rule::Shuffle(compute) => shuffle::run(context, flow, compute, act)?,
        Rule::Store => stores::store(context, act)?,
        Rule::Sending => act(context)?,
        Rule::Atomic(update) => stores::update(context, flow, update, act)?,
        Rule::SystemCall => {
            let (outcome, reads) = watch(context, act);
            if let Some(&(lane, generic)) = reads.first() {
                let origin = Origin::of_byte(context, generic, lane);
                report::fault(context, lane, Use::Printed, origin);
            }
            outcome?;
        }
    }
    if context.program.dataflow.has_products {
        products::follow(context, flow)?;
    }
    Ok(())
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

fn check_reads(context: &mut Context<'_>, flow: &Flow, used: Use) {
    for read in &flow.reads {
        check_row(context, read.row, context.active(), used);
    }
}

/// Checks a step that the scheduler runs by itself.
pub(crate) fn check_control(context: &mut Context<'_>) -> Outcome {
    settle_doubts(context)?;
    let flow = &context.program.dataflow.flows[context.step];
    match context.program.steps[context.step].op {
        Op::Switch(_) | Op::Call(_) => check_reads(context, flow, Use::Branch),
        Op::Barrier(_) => {
            check_reads(context, flow, Use::Operand);
            define_results(context, flow);
        }
        _ => {}
    }
    Ok(())
}

#[inline(always)]
fn settle_doubts(context: &mut Context<'_>) -> Outcome {
    if (context.warp.values.shadow.in_doubt & context.active()).is_empty() {
        return Ok(());
    }
    branches::settle(context, context.active(), 0)
}
