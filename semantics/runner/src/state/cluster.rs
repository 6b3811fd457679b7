//! What the blocks of a cluster have in common.

use super::order::Order;
use crate::hazards::values::ClusterValues;
use crate::hazards::{Detector, Findings};
use crate::memory::budget::Budget;
use crate::profile::Tally;

#[derive(Debug)]
pub(crate) struct ClusterState {
    /// The cluster's place in the order in which clusters start.
    pub number: u64,
    pub order: Order,
    pub barrier: ClusterBarrier,
    /// Counts whatever a waiting warp may be waiting for. While this stays the same, no such warp can go on.
    pub changes: u64,
    /// How many times every warp has had the chance to run.
    pub passes: u64,
    /// The steps in this round.
    pub steps: u64,
    /// What `%clock64` and `%globaltimer` read. It rises with the steps, and models no timing.
    pub clock: u64,
    /// The part of `clock` that passed while no thread could go on.
    pub idle_time: u64,
    pub budget: Budget,
    pub findings: Findings,
    pub tally: Tally,
    pub values: ClusterValues,
    /// There is none if hazards are not looked for.
    pub detector: Option<Box<Detector>>,
    /// Room for the operands of a form.
    pub columns: Vec<[u64; crate::registers::LANES]>,
}

/// `barrier.cluster`, at which a thread that has exited counts as arrived.
#[derive(Debug)]
pub(crate) struct ClusterBarrier {
    /// The number of times that the barrier has completed.
    pub generation: u64,
    pub missing_threads: u32,
    pub live_threads: u32,
}

impl ClusterBarrier {
    pub fn new(threads: u32) -> Self {
        Self {
            generation: 0,
            missing_threads: threads,
            live_threads: threads,
        }
    }

    pub fn arrive(&mut self, threads: u32) {
        self.missing_threads -= threads;
        if self.missing_threads == 0 {
            self.generation += 1;
            self.missing_threads = self.live_threads;
        }
    }
}
