//! What a cluster keeps in order to find its hazards.

use rustc_hash::FxHashMap;

use super::grid::Log;
use super::observe::{
    AcquiredMap, BlockBarrier, ClusterBarrier, Departure, Fences, Flag, QueueState,
    SequentialFence, Warpgroup, WatchedMbarrier,
};
use super::order::{Timeline, WarpClock};
use super::shadow::Line;
use crate::launch::Shape;
use crate::memory::budget::Budget;
use crate::registers::Lanes;
use crate::state::block::BARRIERS;
use crate::stop::Outcome;

#[derive(Debug)]
pub(crate) struct Detector {
    /// The warps of all the blocks, rank by rank. A warp's place here is its timeline.
    pub(super) warps: Vec<WatchedWarp>,
    pub(super) blocks: Vec<WatchedBlock>,
    pub(super) barrier: ClusterBarrier,
    /// The mbarriers by their generic addresses.
    pub(super) mbarriers: FxHashMap<u64, WatchedMbarrier>,
    /// What the cluster's threads have released at each generic address.
    pub(super) flags: FxHashMap<u64, Flag>,
    pub(super) sequential_fences: Vec<SequentialFence>,
    /// The tensor maps that threads have acquired, by their addresses.
    pub(super) maps: FxHashMap<u64, AcquiredMap>,
    /// The accesses to global memory that the grid has not yet seen.
    pub log: Log,
    pub(super) timelines: Timelines,
    /// About how much memory all this takes.
    pub(super) weight: usize,
    budget: Budget,
}

#[derive(Debug)]
pub(super) struct WatchedWarp {
    pub clock: WarpClock,
    pub fences: Option<Box<Fences>>,
    pub queues: Vec<QueueState>,
    /// The step and the lanes of the latest access to memory, unless the warp has begun to wait for threads since.
    pub latest_access: Option<(usize, Lanes)>,
}

#[derive(Debug, Default)]
pub(super) struct WatchedBlock {
    /// The lines of shared memory up to the last that has been touched.
    pub lines: Vec<Line>,
    pub barriers: [BlockBarrier; BARRIERS],
    pub departure: Departure,
    pub warpgroups: FxHashMap<usize, Warpgroup>,
}

/// The number of timelines that a cluster has.
#[derive(Debug)]
pub(super) struct Timelines(Timeline);

impl Timelines {
    pub fn add(&mut self) -> Timeline {
        self.0 += 1;
        self.0 - 1
    }
}

impl Detector {
    pub fn new(cluster: u64, shape: &Shape, budget: Budget) -> Self {
        let warps_in_block = shape.warps_in_block();
        let timelines = warps_in_block * shape.blocks_in_cluster();
        let warp = |timeline: Timeline| WatchedWarp {
            clock: WarpClock::new(
                cluster as u32,
                timeline,
                shape.lanes_of_warp(timeline % warps_in_block),
            ),
            fences: None,
            queues: Vec::new(),
            latest_access: None,
        };
        Self {
            warps: (0..timelines).map(warp).collect(),
            blocks: (0..shape.blocks_in_cluster())
                .map(|_| WatchedBlock::default())
                .collect(),
            barrier: ClusterBarrier::default(),
            mbarriers: FxHashMap::default(),
            flags: FxHashMap::default(),
            sequential_fences: Vec::new(),
            maps: FxHashMap::default(),
            log: Log::default(),
            timelines: Timelines(timelines),
            weight: 0,
            budget,
        }
    }

    /// Counts the memory that the detector has come to take.
    pub fn count_memory(&mut self) -> Outcome {
        count_records(&mut self.budget, self.weight as u64)
    }
}

/// Raises a budget to the weight of some records.
pub(crate) fn count_records(budget: &mut Budget, weight: u64) -> Outcome {
    match weight.saturating_sub(budget.taken()) {
        0 => Ok(()),
        growth => budget.take_for(growth, "the records that find hazards"),
    }
}
