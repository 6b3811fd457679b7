//! The inner loop, which runs one path for as long as its lanes stay together.

use crate::context::Context;
use crate::hazards::values;
use crate::program::{Op, Step};
use crate::registers::Lanes;
use crate::stop::Outcome;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    /// The path has caught up with another.
    Met,
    /// The slice is used up.
    Spent,
    /// The lanes have gone round a loop in which they poll.
    Polled,
    /// The step changes the warp's paths. It has not run, and the context's active lanes are those of its guard.
    Control,
}

/// Runs some lanes from the context's step on. `steps` ends where the next path stands.
pub(super) fn run(context: &mut Context<'_>, steps: &[Step], lanes: Lanes) -> Outcome<End> {
    if !context.grid.finds_hazards {
        return run_path::<false>(context, steps, lanes);
    }
    values::begin(context);
    run_path::<true>(context, steps, lanes)
}

/// `FOLLOWS` says whether to follow values through the steps.
#[inline(never)]
fn run_path<const FOLLOWS: bool>(
    context: &mut Context<'_>,
    steps: &[Step],
    lanes: Lanes,
) -> Outcome<End> {
    loop {
        let Some(step) = run_plain::<FOLLOWS>(context, steps, lanes)? else {
            return Ok(if context.step < steps.len() {
                End::Spent
            } else {
                End::Met
            });
        };
        context.steps_left -= 1;
        let mut active = lanes;
        if let Some(guard) = step.guard {
            active = active & guard.lanes(&context.registers);
            context.registers.active = active;
            if FOLLOWS {
                values::check_guard(context, guard, lanes)?;
            }
        }
        let live = context.warp.live;
        match &step.op {
            _ if active.is_empty() => {}
            &Op::Jump(target) if active == lanes => {
                let is_backward = target <= std::mem::replace(&mut context.step, target);
                if is_backward && context.poll.is_some() {
                    return Ok(End::Polled);
                }
                continue;
            }
            Op::Act(action) => act::<FOLLOWS>(context, &**action)?,
            Op::Together(action) if active == live => act::<FOLLOWS>(context, &**action)?,
            Op::Collective(collective)
                if active.covers(collective.named_lanes(&context.registers) & live) =>
            {
                act::<FOLLOWS>(context, &|context| collective.run(context, live))?;
            }
            _ => {
                if FOLLOWS {
                    values::check_control(context)?;
                }
                return Ok(End::Control);
            }
        }
        context.step += 1;
    }
}

#[inline(always)]
fn act<const FOLLOWS: bool>(
    context: &mut Context<'_>,
    action: &dyn Fn(&mut Context<'_>) -> Outcome,
) -> Outcome {
    if FOLLOWS {
        values::run(context, action)
    } else {
        action(context)
    }
}

/// Runs the actions that have no guard, which are most steps. Returns the step after those if that may run too.
#[inline(always)]
fn run_plain<'s, const FOLLOWS: bool>(
    context: &mut Context<'_>,
    steps: &'s [Step],
    lanes: Lanes,
) -> Outcome<Option<&'s Step>> {
    let first = context.step;
    let end = steps.len().min(first + context.steps_left.max(0) as usize);
    context.registers.active = lanes;
    let mut outcome = Ok(None);
    for step in steps.get(first..end).unwrap_or_default() {
        let (None, Op::Act(action)) = (&step.guard, &step.op) else {
            outcome = Ok(Some(step));
            break;
        };
        if let Err(stop) = act::<FOLLOWS>(context, &**action) {
            outcome = Err(stop);
            break;
        }
        context.step += 1;
    }
    context.steps_left -= (context.step - first) as i64;
    outcome
}
