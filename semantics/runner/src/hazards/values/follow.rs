//! Runs a step, and follows the undefined bits through it.

use super::operands::{Act, check_reads, check_row, define_results, watch};
use super::origin::Origin;
use super::report::{self, Use};
use super::{branches, products, shuffle, stores, trial};
use crate::context::Context;
use crate::memory::space::Space;
use crate::program::Op;
use crate::program::dataflow::Rule;
use crate::stop::Outcome;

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
