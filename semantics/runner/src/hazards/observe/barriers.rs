//! The barriers of a warp, of a block and of a cluster.

use ptxgen_isa_model::ordering::Scope;

use super::Observer;
use crate::hazards::order::{Knowledge, Plane};
use crate::hazards::shadow::Mark;
use crate::registers::Lanes;

/// A warp's arrival at a barrier of its block.
#[derive(Debug, Clone, Copy)]
pub(super) struct Arrival {
    pub mark: Mark,
    /// The statement's count of threads.
    pub threads: Option<u32>,
    pub waits: bool,
}

#[derive(Debug, Default)]
pub(crate) struct BlockBarrier {
    pub(super) arrivals: Vec<Arrival>,
    /// Those of the last time that the barrier completed.
    pub(super) earlier_arrivals: Vec<Arrival>,
    gathered: Knowledge,
    /// What the first warp knew. The others often know just the same.
    first: Knowledge,
}

#[derive(Debug, Default)]
pub(crate) struct ClusterBarrier {
    /// The number of times that the barrier had completed at the latest arrival.
    generation: u64,
    gathered: Knowledge,
    completed: Knowledge,
}

impl ClusterBarrier {
    fn advance_to(&mut self, generation: u64) {
        if generation != self.generation {
            (self.generation, self.completed) = (generation, self.gathered.clone());
        }
    }
}

impl Observer<'_, '_> {
    /// The lanes are all at a statement that needs them together. PTX says that only `bar.warp.sync` orders their memory.
    #[inline]
    pub fn converge(&mut self, lanes: Lanes) {
        if self.effect.releases {
            self.clock().synchronize(lanes);
        } else {
            self.clock().converge(lanes);
        }
    }

    /// The whole warp has arrived at a barrier of its block.
    pub fn arrive_at_barrier(&mut self, id: usize, threads: Option<u32>, waits: bool) {
        let (mut mark, rank) = (self.mark(), self.rank());
        mark.time = self.clock().synchronize(Lanes::ALL);
        let arrival = Arrival {
            mark,
            threads,
            waits,
        };
        self.check_arrival(id, arrival);
        let (warp, barrier) = (
            &mut self.detector.warps[self.warp as usize],
            &mut self.detector.blocks[rank].barriers[id],
        );
        warp.latest_access = None;
        for (_, viewer) in warp.clock.viewers(Lanes::ALL) {
            if barrier.arrivals.is_empty() {
                (barrier.first, barrier.gathered) =
                    (viewer.knowledge.clone(), viewer.knowledge.clone());
            } else if !barrier.first.is(viewer.knowledge) {
                barrier.gathered.join(viewer.knowledge);
            }
        }
        barrier.arrivals.push(arrival);
        self.pass_barrier(id);
    }

    /// Lets the warps that wait at a barrier learn of each other, if it has completed.
    pub(super) fn pass_barrier(&mut self, id: usize) {
        let rank = self.rank();
        let is_complete = self.memory.blocks[rank].barriers[id].arrived_warps == 0;
        if !is_complete || self.detector.blocks[rank].barriers[id].arrivals.is_empty() {
            return;
        }
        self.check_absentees(id);
        let barrier = &mut self.detector.blocks[rank].barriers[id];
        let mut gathered = std::mem::take(&mut barrier.gathered);
        gathered.add_whole_warps(
            barrier
                .arrivals
                .iter()
                .map(|it| (it.mark.warp, it.mark.time)),
            &Plane::ORDERED,
        );
        for arrival in barrier.arrivals.iter().filter(|it| it.waits) {
            self.detector.warps[arrival.mark.warp as usize]
                .clock
                .replace(&gathered);
        }
        std::mem::swap(&mut barrier.arrivals, &mut barrier.earlier_arrivals);
        barrier.arrivals.clear();
    }

    /// The lanes arrive at the cluster's barrier, which has completed so many times.
    pub fn arrive_at_cluster(&mut self, generation: u64) {
        self.detector.barrier.advance_to(generation);
        let mut gathered = std::mem::take(&mut self.detector.barrier.gathered);
        self.signal_to(Scope::Cluster, &mut gathered);
        self.detector.barrier.gathered = gathered;
    }

    pub fn pass_cluster(&mut self, generation: u64) {
        let detector = &mut *self.detector;
        detector.barrier.advance_to(generation);
        detector.warps[self.warp as usize]
            .clock
            .acquire(self.lanes, &detector.barrier.completed);
    }
}
