//! What is known of a register's value in each thread of a block.

mod conditions;
mod integer;
mod store;
mod threads;
mod value;

pub(crate) use conditions::{Condition, Conditions, Context};
pub(crate) use integer::{Integer, Operator};
pub(crate) use store::Values;
pub(crate) use threads::{MOST_THREADS, Threads, WARP_SIZE};
pub(crate) use value::{Fixed, Origin, Sum, Value};
