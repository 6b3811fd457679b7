//! Remembers the accesses to memory, and finds those that a new one conflicts with.
//!
//! Memory is divided into lines. A line has a layer for each timeline and manner of access, with the latest access to
//! each of its bytes. A plain write takes its bytes from all the layers, since what comes after it comes after them.

mod conflict;
mod inspection;
mod judge;
mod layer;
mod line;
mod touch;
mod visit;

pub(super) use conflict::{Conflict, ThreadAccess, Verdict};
pub(super) use line::{LINE_BYTES, Line};
pub(super) use visit::{Footprint, Manner, Mark, Owner, Visit};
