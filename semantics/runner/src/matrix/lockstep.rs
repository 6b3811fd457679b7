//! What a matrix instruction asks of its warp: all 32 threads, and the same value of some operands in each.

use crate::context::Context;
use crate::program::Op;
use crate::registers::{LANES, Lanes};
use crate::stop::{Outcome, Stop};

/// A step for a whole warp, which takes about as long as so many others.
pub(super) fn step(
    steps: u64,
    action: impl Fn(&mut Context<'_>) -> Outcome + Send + Sync + 'static,
) -> Op {
    Op::together(move |context| {
        if context.warp.live != Lanes::ALL && context.grid.finds_hazards {
            context.observe(|it| it.report_partial_warp());
        } else if context.warp.live != Lanes::ALL {
            return Err(Stop::illegal(format!(
                "a matrix instruction needs all 32 threads of its warp, but the lanes {:#010x} have exited or are not in the block",
                (Lanes::ALL - context.active()).0
            )));
        }
        // The warp makes the step's accesses as one, so they come after those of all its lanes, and before.
        context.observe(|it| it.converge(Lanes::ALL));
        action(context)?;
        context.observe(|it| it.converge(Lanes::ALL));
        context.charge(steps);
        Ok(())
    })
}

/// The value that every lane must have.
pub(super) fn uniform(name: &str, values: [u64; LANES]) -> Outcome<u64> {
    let first = values[0];
    let Some(lane) = values.iter().position(|&value| value != first) else {
        return Ok(first);
    };
    let value = values[lane];
    let message = format!(
        "{name} must be the same in the whole warp, but is {first:#x} in lane 0 and {value:#x} in lane {lane}"
    );
    Err(Stop::illegal(message).in_lane(lane))
}
