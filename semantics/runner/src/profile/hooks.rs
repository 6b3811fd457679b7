//! What the instructions tell the profile. A step may have to run again, so it tells of an access that has succeeded.

use super::cost::{Operation, Request};
use crate::context::Context;
use crate::decode::Address;
use crate::memory::space::Space;
use crate::registers::{LANES, Lanes};

impl Context<'_> {
    #[inline(always)]
    pub fn is_profiling(&self) -> bool {
        self.grid.profiles && !self.memory.probe.is_rehearsal()
    }

    /// Counts an access of the running step.
    #[inline(always)]
    pub fn profile(
        &mut self,
        operation: Operation,
        space: Space,
        addresses: &[u64; LANES],
        lanes: Lanes,
        bytes: usize,
    ) {
        if self.is_profiling() {
            let rank = self.warp.rank;
            let request = Request {
                operation,
                addresses: addresses.map(|it| space.to_generic(it, rank)),
                lanes,
                bytes,
            };
            self.cluster.tally.add(self.step, rank, &request);
        }
    }

    /// Counts a `cp.async`. The active lanes that are not among the readers only write zeros.
    pub fn profile_copy(&mut self, [to, from]: [Address; 2], readers: Lanes, bytes: usize) {
        let request = |address: Address, lanes| Request {
            operation: Operation::Copy,
            addresses: address.of_all(&self.registers),
            lanes,
            bytes,
        };
        let (target, source) = (request(to, self.active()), request(from, readers));
        self.cluster.tally.add_copy(self.step, &target, &source);
    }
}
