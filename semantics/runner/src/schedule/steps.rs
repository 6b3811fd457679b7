//! The inner loop, which runs one path for as long as its lanes stay together.

use crate::context::Context;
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
#[inline(never)]
pub(super) fn run(context: &mut Context<'_>, steps: &[Step], lanes: Lanes) -> Outcome<End> {
    loop {
        let Some(step) = run_plain(context, steps, lanes)? else {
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
            Op::Act(action) => action(context)?,
            Op::Together(action) if active == live => action(context)?,
            Op::Collective(collective)
                if active.covers(collective.named_lanes(&context.registers) & live) =>
            {
                collective.run(context, live)?;
            }
            _ => return Ok(End::Control),
        }
        context.step += 1;
    }
}

/// Runs the actions that have no guard, which are most steps. Returns the step after those if that may run too.
#[inline(always)]
fn run_plain<'s>(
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
        if let Err(stop) = action(context) {
            outcome = Err(stop);
            break;
        }
        context.step += 1;
    }
    context.steps_left -= (context.step - first) as i64;
    outcome
}
