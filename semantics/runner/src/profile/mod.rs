//! Counts the wavefronts of shared memory and the sectors of global memory that each statement needs.

mod banks;
mod cost;
mod sectors;
mod tally;

pub use cost::{Cost, Profile, StatementCost};
pub(crate) use cost::{Operation, Request};
pub(crate) use tally::Tally;

use crate::context::Context;
use crate::memory::space::Space;
use crate::registers::{LANES, Lanes};

impl Context<'_> {
    /// Counts an access of the running step. A step that may have to run again calls this only once it has succeeded.
    #[inline(always)]
    pub fn profile(
        &mut self,
        operation: Operation,
        space: Space,
        addresses: &[u64; LANES],
        lanes: Lanes,
        bytes: usize,
    ) {
        if self.grid.profiles {
            let request = Request {
                operation,
                addresses: *addresses,
                lanes,
                bytes,
            };
            let tally = &mut self.cluster.tally;
            tally.add(self.step, space, self.warp.rank, request);
        }
    }
}
