//! What each thread knows to have come before it. These are vector clocks, with a time for each lane of each warp.

mod clock;
mod foreign;
mod knowledge;
mod warp;

pub(super) use clock::{Plane, Timeline};
pub(super) use foreign::Foreign;
pub(super) use knowledge::{Knowledge, Meetings, Viewer};
pub(super) use warp::WarpClock;
