//! Follows a program for all the threads of a block at once, and records what they do to memory.
//!
//! Paths split at a branch and meet again at its end. The first rounds of a loop are followed one by one, with the
//! values that they have. Then one round, in which the loop's registers are unknown, stands for the last.

mod access;
mod compute;
mod descriptor;
mod effects;
mod event;
mod loops;
mod path;
mod places;
mod rounds;
mod walker;

pub(crate) use access::{Access, Memory};
pub(crate) use event::{Awaited, Channel, Event, Signal, Start, Trace, What};
