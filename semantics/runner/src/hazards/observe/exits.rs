//! A block's shared memory is gone once its threads have exited, so all that uses it must be over by then.

use ptxgen_isa_model::ordering::Queue;
use rustc_hash::FxHashMap;

use super::Observer;
use crate::hazards::cures::{CLUSTER_BARRIER, wait_for};
use crate::hazards::findings::Gravity;
use crate::hazards::hazard::HazardKind;
use crate::hazards::order::{Knowledge, Plane, Timeline};
use crate::hazards::shadow::{LINE_BYTES, Mark, Visit};
use crate::hazards::words::noun;
use crate::memory::space::WITHIN_BLOCK;
use crate::registers::Lanes;
use crate::state::block::BARRIERS;

/// A use of a block's memory by another block, or by a bulk copy.
#[derive(Debug, Clone, Copy)]
pub(super) struct OutsideUse {
    pub timeline: Timeline,
    pub mark: Mark,
    pub address: u64,
    pub does: &'static str,
    pub queue: Option<Queue>,
    pub is_strong_write: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Departure {
    /// The latest use of each timeline and first lane.
    outside_uses: FxHashMap<(Timeline, usize), OutsideUse>,
    /// What the threads knew when they exited.
    known: Knowledge,
    /// The block's last exit, once all its threads have gone.
    end: Option<Mark>,
    /// The last accesses of the threads that have exited since a barrier, where those came after that barrier.
    pub(super) busy_leavers: Vec<Mark>,
}

impl Observer<'_, '_> {
    #[inline]
    pub(super) fn note_use_of_block(&mut self, rank: usize, visit: &Visit<'_>) {
        let manner = visit.owner.manner;
        if rank != self.rank() || matches!(manner.queue, Some(Queue::BulkCopies | Queue::Mbarrier))
        {
            let outside_use = OutsideUse {
                timeline: visit.owner.timeline,
                mark: visit.mark,
                address: visit.first_address(),
                does: noun(manner),
                queue: manner.queue,
                is_strong_write: manner.writes && !manner.is_plain_write(),
            };
            self.admit(rank, outside_use);
        }
    }

    pub(super) fn admit(&mut self, rank: usize, outside_use: OutsideUse) {
        let departure = &mut self.detector.blocks[rank].departure;
        if let Some(end) = departure.end {
            return self.report_departure(outside_use, end);
        }
        let is_new = departure
            .outside_uses
            .insert(
                (outside_use.timeline, outside_use.mark.lanes.first()),
                outside_use,
            )
            .is_none();
        if is_new && rank != self.rank() && !self.knows_start_of(rank) {
            self.report(
                (HazardKind::Mbarrier, Gravity::Tolerated),
                ((outside_use.mark, outside_use.does), None),
                |memory| {
                    let message = format!(
                        "the thread uses {}, and nothing shows that this block has started",
                        memory.name(outside_use.address)
                    );
                    (
                        message,
                        format!(
                            "put {CLUSTER_BARRIER} before the first use of another block's memory"
                        ),
                    )
                },
            );
        }
    }

    fn knows_start_of(&self, rank: usize) -> bool {
        let warps = self.grid.shape.warps_in_block();
        let start_of = |warp: u32| Mark {
            time: 1,
            warp,
            lanes: Lanes::ALL,
            ..Mark::default()
        };
        let mut of_block = rank as u32 * warps..(rank as u32 + 1) * warps;
        of_block.any(|warp| self.unaware_of(start_of(warp), Plane::Happened) != self.lanes)
    }

    /// The lanes have exited, and the block's barriers have counted that.
    pub fn exit(&mut self) {
        let (rank, mark, lanes) = (self.rank(), self.mark(), self.lanes);
        let has_block_exited = self.memory.blocks[rank].has_exited();
        let (warp, departure) = (
            &mut self.detector.warps[self.warp as usize],
            &mut self.detector.blocks[rank].departure,
        );
        if let Some((step, accessors)) = warp.latest_access
            && accessors.overlaps(lanes)
            && departure
                .busy_leavers
                .iter()
                .all(|it| it.step != step as u32)
        {
            departure.busy_leavers.push(Mark {
                step: step as u32,
                lanes: accessors & lanes,
                ..mark
            });
        }
        if !departure.outside_uses.is_empty() {
            warp.clock.tell(lanes, &mut departure.known);
        }
        warp.clock.exit(lanes);
        if !has_block_exited {
            return (0..BARRIERS).for_each(|id| self.pass_barrier(id));
        }
        departure.end = Some(mark);
        let is_over = |it: &OutsideUse| {
            departure
                .known
                .known(it.timeline, Plane::Happened, it.mark.time, it.mark.lanes)
                == it.mark.lanes
        };
        let mut late: Vec<OutsideUse> = departure
            .outside_uses
            .values()
            .copied()
            .filter(|it| !is_over(it))
            .collect();
        late.sort_by_key(|it| (it.timeline, it.mark.lanes.first()));
        for outside_use in late {
            let line = self.detector.blocks[rank]
                .lines
                .get((outside_use.address as u32 & WITHIN_BLOCK) as usize / LINE_BYTES);
            if !(outside_use.is_strong_write
                && line.is_some_and(|it| it.is_observed_by(rank, outside_use.address)))
            {
                self.report_departure(outside_use, mark);
            }
        }
    }

    fn report_departure(&mut self, outside_use: OutsideUse, exit: Mark) {
        let warps = self.grid.shape.warps_in_block();
        let sides = ((outside_use.mark, outside_use.does), Some((exit, "exit")));
        if outside_use.mark.warp / warps == exit.warp / warps
            && (outside_use.queue == Some(Queue::BulkCopies) || self.detector.blocks.len() == 1)
        {
            // An H100 keeps the block's memory until its stores have read it.
            let gravity = match outside_use.queue {
                Some(Queue::BulkCopies) => Gravity::Tolerated,
                _ => Gravity::Fault,
            };
            return self.report((HazardKind::InFlight, gravity), sides, |memory| {
                let message = format!(
                    "the block may exit while a copy that uses {} is in flight",
                    memory.name(outside_use.address)
                );
                (
                    message,
                    format!(
                        "before the exit, wait for it with {}",
                        wait_for(outside_use.queue, false)
                    ),
                )
            });
        }
        self.report((HazardKind::Mbarrier, Gravity::Fault), sides, |memory| {
            let message = format!(
                "a block may exit while {} is still in use",
                memory.name(outside_use.address)
            );
            (
                message,
                format!(
                    "put {CLUSTER_BARRIER} after the last use, and before the exit of every block"
                ),
            )
        });
    }
}
