//! Barriers and collectives that their threads do not all reach.
//!
//! PTX lets a thread exit while others go on to a barrier, and kernels rely on that. A thread has skipped a barrier only
//! if it accesses memory in the code that follows the barrier.

use ptxgen_isa_model::ordering::Role;

use super::Observer;
use super::barriers::Arrival;
use crate::hazards::findings::Gravity;
use crate::hazards::hazard::HazardKind;
use crate::hazards::order::Plane;
use crate::hazards::shadow::Mark;
use crate::registers::{LANES, Lanes};

const DIVERGENCE: (HazardKind, Gravity) = (HazardKind::Divergence, Gravity::Fault);
const MASK_CURE: &str = "name exactly the threads that run the statement, in a mask that `vote.sync.ballot.b32` makes before the branch";

impl Observer<'_, '_> {
    /// The lanes run a collective with these masks. Those among `live` have not exited.
    #[inline]
    pub fn collective(&mut self, masks: &[u32; LANES], live: Lanes) {
        let mut left = self.lanes;
        while !left.is_empty() {
            let mask = Lanes(masks[left.first()]);
            let alike = Lanes::where_equal(masks, mask.0) & self.lanes;
            if !mask.covers(alike) || (mask & live & self.lanes) != alike {
                self.report_masks(mask, alike, masks);
            }
            self.converge(mask & live | alike);
            left = left - alike;
        }
    }

    #[cold]
    fn report_masks(&mut self, mask: Lanes, alike: Lanes, masks: &[u32; LANES]) {
        let at = |lanes: Lanes| (self.mark().by(lanes), "collective");
        let (outside, dissenting) = (alike - mask, (mask & self.lanes) - alike);
        if !outside.is_empty() {
            let message = format!(
                "the thread is in lane {}, which its own mask {:#010x} leaves out",
                outside.first(),
                mask.0
            );
            self.report(DIVERGENCE, (at(outside), None), |_| {
                (message, MASK_CURE.to_owned())
            });
        } else {
            let other = masks[dissenting.first()];
            let message = format!(
                "the thread's mask {:#010x} names a thread that gives the mask {other:#010x}",
                mask.0
            );
            self.report(DIVERGENCE, (at(alike), Some(at(dissenting))), |_| {
                (message, MASK_CURE.to_owned())
            });
        }
    }

    /// The lanes begin to wait for others of their warp.
    pub fn gather(&mut self) {
        let lanes = self.lanes;
        self.own_warp()
            .latest_access
            .take_if(|(_, accessors)| accessors.overlaps(lanes));
    }

    /// Some lanes that the step needs are exiting.
    pub fn lose(&mut self, leavers: Lanes) {
        if let Some((step, lanes)) = self.own_warp().latest_access
            && lanes.overlaps(leavers)
            && self.program.leads(self.step, step)
        {
            self.report_absent(step, lanes & leavers, "access");
        }
    }

    /// The step needs some lanes of its warp that are at another step, or have gone past it to there.
    pub fn report_absent(&mut self, step: usize, lanes: Lanes, does: &str) {
        let (mark, is_aligned) = (
            self.mark(),
            self.effect.is_aligned && self.effect.role != Some(Role::WarpBarrier),
        );
        let other = Mark {
            step: step as u32,
            lanes,
            ..mark
        };
        self.report(
            DIVERGENCE,
            ((mark, "wait for the warp"), Some((other, does))),
            |_| {
                let message = format!(
                    "the statement needs the lanes {:#010x} of its warp, and they do not reach it",
                    lanes.0
                );
                let cure = if is_aligned {
                    "run it in all 32 threads, outside the branch"
                } else {
                    MASK_CURE
                };
                (message, cure.to_owned())
            },
        );
    }

    /// The step needs all 32 threads of its warp, and some have exited or are not in the block.
    pub fn report_partial_warp(&mut self) {
        let (mark, absent) = (self.mark(), Lanes::ALL - self.lanes);
        self.report(DIVERGENCE, ((mark, "wait for the warp"), None), |_| {
            let message = format!(
                "the statement needs all 32 threads of its warp, but the lanes {:#010x} have exited or are not in the block",
                absent.0
            );
            (message, "keep whole warps running, and guard only their loads and stores".to_owned())
        });
    }

    /// Some other lanes of the warp are at the same barrier, at another step.
    pub fn meet_at_barrier(&mut self, step: usize, lanes: Lanes) {
        let mark = self.mark();
        if step != self.step && (self.effect.is_aligned || self.program.effects[step].is_aligned) {
            self.report_other_statement(
                mark,
                Mark {
                    step: step as u32,
                    lanes,
                    ..mark
                },
            );
        }
    }

    pub(super) fn report_other_product(&mut self, one: Mark, other: Mark) {
        self.report(
            DIVERGENCE,
            ((one, "product"), Some((other, "product"))),
            |_| {
                let message = "the warps of a warpgroup start a product at different statements";
                (
                    message.to_owned(),
                    "run the same `wgmma.mma_async` in all four warps".to_owned(),
                )
            },
        );
    }

    fn report_other_statement(&mut self, one: Mark, other: Mark) {
        self.report(DIVERGENCE, ((one, "arrival"), Some((other, "arrival"))), |_| {
            let message = "threads reach an aligned barrier at different statements";
            let cure = "move the `bar.sync` out of the branch, or use `barrier.sync` with no `.aligned` in both places";
            (message.to_owned(), cure.to_owned())
        });
    }

    pub(super) fn check_arrival(&mut self, id: usize, arrival: Arrival) {
        if arrival.threads.is_some() {
            self.check_round(id, arrival);
        }
        let Some(&first) = self.detector.blocks[self.rank()].barriers[id]
            .arrivals
            .first()
        else {
            return;
        };
        let all = self.grid.shape.warps_in_block() * LANES as u32;
        let [own, other] = [arrival, first].map(|it| it.threads.unwrap_or(all));
        let is_aligned = |it: Arrival| self.program.effects[it.mark.step as usize].is_aligned;
        if own != other {
            self.report(DIVERGENCE, ((arrival.mark, "arrival"), Some((first.mark, "arrival"))), |_| {
                let message = format!("one arrival at barrier {id} counts on {own} threads, and another on {other}");
                (message, "give every `bar.sync` and `bar.arrive` of the barrier the same count".to_owned())
            });
        } else if first.mark.step != arrival.mark.step
            && first.threads.or(arrival.threads).is_none()
            && (is_aligned(first) || is_aligned(arrival))
        {
            self.report_other_statement(arrival.mark, first.mark);
        }
    }

    /// A barrier only counts warps, so an arrival can take the place of another in a round that it does not belong to.
    fn check_round(&mut self, id: usize, arrival: Arrival) {
        let barrier = &self.detector.blocks[self.rank()].barriers[id];
        let own = barrier.arrivals.iter().find(|it| it.mark.warp == self.warp);
        let (mut earlier, mut rival) = (barrier.earlier_arrivals.iter(), own);
        if !earlier
            .clone()
            .any(|it| it.waits && it.mark.warp == self.warp)
        {
            rival =
                own.or(earlier.find(|it| self.unaware_of(it.mark, Plane::Happened) == self.lanes));
        }
        let Some(&rival) = rival else {
            return;
        };
        // A warp that opens a barrier for itself, by arriving before it waits there, is counted twice on purpose.
        let gravity = if own.is_some() && arrival.waits {
            Gravity::Tolerated
        } else {
            Gravity::Fault
        };
        let sides = ((arrival.mark, "arrival"), Some((rival.mark, "arrival")));
        self.report((HazardKind::Divergence, gravity), sides, |_| {
            let message = match gravity {
                Gravity::Tolerated => format!("a warp arrives at barrier {id} twice in one round"),
                Gravity::Fault => format!("an arrival at barrier {id} may be counted in the round before its own"),
            };
            let cure = "give each group of warps a barrier of its own, or wait with `bar.sync` before the next arrival";
            (message, cure.to_owned())
        });
    }

    /// Checks, when a barrier completes, that the threads which have exited did not skip it.
    pub(super) fn check_absentees(&mut self, id: usize) {
        let block = &mut self.detector.blocks[self.memory.rank];
        let Arrival { mark, threads, .. } = block.barriers[id].arrivals[0];
        if threads.is_some() {
            return;
        }
        for leaver in std::mem::take(&mut block.departure.busy_leavers) {
            let (barrier, access) = (mark.step as usize, leaver.step as usize);
            if !self.program.leads(barrier, access) {
                continue;
            }
            // An access in the barrier's own loop is also before the barrier, so the thread may only have exited early.
            let gravity = if self.program.leads(access, barrier) {
                Gravity::Tolerated
            } else {
                Gravity::Fault
            };
            self.report((HazardKind::Divergence, gravity), ((mark, "arrival"), Some((leaver, "access"))), |_| {
                let message = match gravity {
                    Gravity::Fault => format!("some threads of the block skip barrier {id}, and go on to the code after it"),
                    Gravity::Tolerated => format!("some threads of the block exit from the loop of barrier {id} before the others"),
                };
                (message, "run the `bar.sync` in every thread, outside the branch or the loop that they leave".to_owned())
            });
        }
    }
}
