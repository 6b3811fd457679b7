//! What a warp keeps beside its registers and its place in the program.

use std::collections::VecDeque;

use super::cluster::ClusterBarrier;
use super::transfer::Transfers;
use crate::hazards::values::WarpValues;
use crate::registers::Lanes;

#[derive(Debug, Default)]
pub(crate) struct WarpState {
    /// The rank of the warp's block in its cluster.
    pub rank: usize,
    /// The warp's number in its block.
    pub number: usize,
    /// The threads that have not exited.
    pub live: Lanes,
    pub transfers: Transfers,
    pub values: WarpValues,
    pub clock_readings: u64,
    /// The warp's last reading of the clock outside a timed wait, less the idle time until then.
    pub busy_time: u64,
    /// How many products the warp had issued at each of its latest `wgmma.commit_group`s, from the newest.
    pub product_groups: VecDeque<u64>,
    /// The threads that have arrived at the cluster's barrier, and have not waited for it since.
    pub arrived_at_cluster: Lanes,
    /// The threads whose arrivals count toward this generation of the cluster's barrier.
    pub latest_arrivals: (u64, Lanes),
}

impl WarpState {
    /// The threads that have arrived at the cluster's barrier since it last completed.
    pub fn counted_by(&self, barrier: &ClusterBarrier) -> Lanes {
        match self.latest_arrivals {
            (generation, lanes) if generation == barrier.generation => lanes,
            _ => Lanes::NONE,
        }
    }
}

/// A look at something that lanes may be waiting for in a loop.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Poll {
    pub step: usize,
    pub polled: Polled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Polled {
    /// The mbarrier at this generic address, whose phase was not complete.
    Mbarrier(u64),
    /// The memory at this generic address.
    Memory(u64),
    Time,
}
