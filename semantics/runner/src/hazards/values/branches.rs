//! Guards and branches that are undefined.
//!
//! A compiler chooses freely between a `selp`, a guard and a short branch. So a guard or a branch that only decides
//! whether registers are written counts as a selection, which makes those registers undefined.

use std::ops::Range;

use super::operands::check_row;
use super::origin::Origin;
use super::report::{self, Use};
use super::shadow;
use crate::context::Context;
use crate::memory::space::Space;
use crate::program::dataflow::{Algebra, Derivation, Rule};
use crate::program::{Guard, Op, Program};
use crate::registers::Lanes;
use crate::stop::Outcome;

/// A branch around more steps than this is a use of its guard.
const LONGEST_DETOUR: usize = 256;

/// Some lanes that may or may not run some steps.
#[derive(Debug)]
pub(super) struct Doubt {
    /// The step whose guard is undefined.
    guarded: usize,
    /// The step at which the lanes are certain to be again.
    end: usize,
    /// The origin of each lane's guard.
    origins: Vec<(usize, Origin)>,
}

/// Checks the guard of the context's step, which some lanes have reached.
#[inline(always)]
pub(crate) fn check_guard(context: &mut Context<'_>, guard: Guard, lanes: Lanes) -> Outcome {
    let shadow = &context.warp.values.shadow;
    match guard.predicate.rows().next() {
        Some(row) if !((shadow.lanes(row) | shadow.in_doubt) & lanes).is_empty() => {
            check_doubtful_guard(context, row, lanes)
        }
        _ => Ok(()),
    }
}

#[cold]
fn check_doubtful_guard(context: &mut Context<'_>, row: u32, lanes: Lanes) -> Outcome {
    // Lanes that are at the guarded step again have left its steps and come round a loop.
    settle(context, lanes, 1)?;
    let program = context.program;
    let (step, shadow) = (context.step, &context.warp.values.shadow);
    let undefined = shadow.lanes(row) & (lanes - shadow.in_doubt);
    if undefined.is_empty() {
        return Ok(());
    }
    let first = Origin::of_row(context, row, undefined.first());
    let end = match program.steps[step].op {
        Op::Act(_) if is_pure(program, step) => step + 1,
        Op::Jump(target) if let Some(end) = end_of_detour(program, step, target) => {
            report::note(context, undefined.first(), Use::Detour, first);
            if fetches_next(program, step + 1..end) {
                return Ok(());
            }
            end
        }
        Op::Jump(_) | Op::Return | Op::Exit => {
            check_row(context, row, undefined, Use::Branch);
            return Ok(());
        }
        _ => {
            check_row(context, row, undefined, Use::Guard);
            return Ok(());
        }
    };
    let origin = |lane| (lane, Origin::of_row(context, row, lane));
    let origins = undefined.iter().map(origin).collect();
    let values = &mut context.warp.values;
    values.shadow.in_doubt = values.shadow.in_doubt | undefined;
    values.doubts.push(Doubt {
        guarded: step,
        end,
        origins,
    });
    Ok(())
}

fn is_pure(program: &Program, step: usize) -> bool {
    matches!(program.dataflow.flows[step].rule, Rule::Pure(_))
}

/// Where both ways from a branch meet, if neither has an effect before that.
fn end_of_detour(program: &Program, branch: usize, target: usize) -> Option<usize> {
    let (mut step, mut end) = (branch + 1, target);
    while step < end && end - branch <= LONGEST_DETOUR {
        match program.steps[step].op {
            Op::Act(_) if is_pure(program, step) => {}
            // The slow path of `sinf` has an array.
            Op::Act(_) if program.dataflow.flows[step].space() == Some(Space::Local) => {}
            Op::Jump(target) if target > branch => end = end.max(target),
            _ => return None,
        }
        step += 1;
    }
    (step == end).then_some(end)
}

/// Whether some steps add one to an index and load from shared memory, and do nothing with the value yet. A merge, such
/// as Thrust's, goes on comparing and fetching keys past the end of its inputs, and a test of its indices drops them.
fn fetches_next(program: &Program, steps: Range<usize>) -> bool {
    let (mut fetched, mut advances) = (Vec::new(), false);
    for flow in &program.dataflow.flows[steps] {
        if flow.rows_read().any(|row| fetched.contains(&row)) {
            return false;
        }
        if let Algebra::Sum(_, addend) = flow.algebra {
            advances |= program.constant(addend) == Some(1);
        }
        if flow.space() == Some(Space::Shared) && matches!(flow.rule, Rule::Pure(Derivation::Load))
        {
            fetched.extend(flow.writes.iter().map(|write| write.row));
        }
    }
    advances && !fetched.is_empty()
}

/// Ends the doubt of those among some lanes that are past its steps, or before the one so far after the guarded step.
/// All that the steps write is then undefined.
#[cold]
pub(super) fn settle(context: &mut Context<'_>, lanes: Lanes, skipped: usize) -> Outcome {
    let mut doubts = std::mem::take(&mut context.warp.values.doubts);
    for doubt in &mut doubts {
        if (doubt.guarded + skipped..doubt.end).contains(&context.step) {
            continue;
        }
        for (lane, origin) in doubt.origins.extract_if(.., |(lane, _)| lanes.has(*lane)) {
            let shadow = &mut context.warp.values.shadow;
            shadow.in_doubt = shadow.in_doubt - Lanes::only(lane);
            make_undefined(context, doubt.guarded..doubt.end, lane, origin)?;
        }
    }
    doubts.retain(|doubt| !doubt.origins.is_empty());
    context.warp.values.doubts = doubts;
    Ok(())
}

fn make_undefined(
    context: &mut Context<'_>,
    steps: Range<usize>,
    lane: usize,
    origin: Origin,
) -> Outcome {
    for flow in &context.program.dataflow.flows[steps] {
        for write in &flow.writes {
            let origin = origin.computed().renamed(context);
            shadow::mark(context, write.row, lane, write.mask, origin)?;
        }
    }
    Ok(())
}
