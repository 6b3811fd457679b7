//! What is known of a register's value in each thread of a block.

mod conditions;
mod integer;
mod store;
mod threads;

pub(crate) use conditions::{Condition, Conditions, Context};
pub(crate) use integer::{Integer, Operator};
pub(crate) use store::{Fixed, Origin, Sum, Value, Values};
pub(crate) use threads::{MOST_THREADS, Threads, WARP_SIZE};
