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
    let mut next = context.step;
    loop {
        context.step = next;
        let Some(step) = steps.get(next) else {
            return Ok(End::Met);
        };
        if context.steps_left <= 0 {
            return Ok(End::Spent);
        }
        context.steps_left -= 1;
        next += 1;
        let mut active = lanes;
        if let Some(guard) = step.guard {
            active = active & guard.lanes(&context.registers);
            if active.is_empty() {
                continue;
            }
        }
        context.registers.active = active;
        if let Op::Act(action) = &step.op {
            action(context)?;
            continue;
        }
        let live = context.warp.live;
        match &step.op {
            &Op::Jump(target) if active == lanes => {
                if context.poll.is_some() && target < next {
                    context.step = target;
                    return Ok(End::Polled);
                }
                next = target;
            }
            Op::Together(action) if active == live => action(context)?,
            Op::Collective(collective)
                if active.covers(collective.named_lanes(&context.registers) & live) =>
            {
                collective.run(context, live)?;
            }
            _ => return Ok(End::Control),
        }
    }
}
