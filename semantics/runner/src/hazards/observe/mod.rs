//! What the detector does when a step accesses memory or synchronises.

mod accesses;
mod alignment;
mod barriers;
mod divergence;
mod exits;
mod fences;
mod flags;
mod maps;
mod mbarriers;
mod queues;

pub(super) use barriers::{BlockBarrier, ClusterBarrier};
pub(super) use exits::Departure;
pub(super) use fences::{Fences, SequentialFence};
pub(super) use flags::Flag;
pub(super) use maps::AcquiredMap;
pub(crate) use mbarriers::MbarrierUse;
pub(super) use mbarriers::WatchedMbarrier;
pub(super) use queues::{QueueState, Warpgroup};

use super::detector::{Detector, WatchedWarp};
use super::effect::Effect;
use super::findings::{Finding, Findings, Gravity, Party, Reach};
use super::hazard::HazardKind;
use super::order::{Knowledge, Plane, Timeline, WarpClock};
use super::shadow::Mark;
use crate::context::{Context, GridState};
use crate::memory::Memory;
use crate::program::Program;
use crate::registers::Lanes;

/// The detector, with the warp and the step that are running.
pub(crate) struct Observer<'c, 'a> {
    detector: &'c mut Detector,
    findings: &'c mut Findings,
    memory: &'c mut Memory<'a>,
    program: &'c Program,
    grid: &'c GridState,
    cluster: u32,
    /// The warp's number in its cluster.
    warp: Timeline,
    step: usize,
    effect: Effect,
    lanes: Lanes,
}

impl<'a> Context<'a> {
    /// Tells the detector something, if hazards are looked for.
    #[inline(always)]
    pub(crate) fn observe(&mut self, tell: impl FnOnce(&mut Observer<'_, 'a>)) {
        let Some(detector) = &mut self.cluster.detector else {
            return;
        };
        if self.memory.probe.is_rehearsal() {
            return;
        }
        tell(&mut Observer {
            detector,
            findings: &mut self.cluster.findings,
            memory: &mut self.memory,
            program: self.program,
            grid: self.grid,
            cluster: self.cluster.number as u32,
            warp: self.warp.rank as u32 * self.grid.shape.warps_in_block()
                + self.warp.number as u32,
            step: self.step,
            effect: self.program.effects[self.step],
            lanes: self.registers.active,
        });
    }
}

/// Whether some knowledge has any thread of a mark as having got that far.
fn has_happened(knowledge: &Knowledge, mark: Mark) -> bool {
    !knowledge
        .known(mark.warp, Plane::Happened, mark.time, mark.lanes)
        .is_empty()
}

impl Observer<'_, '_> {
    /// Goes on as only some of the step's lanes.
    pub fn only(&mut self, lanes: Lanes) -> &mut Self {
        self.lanes = lanes;
        self
    }

    fn rank(&self) -> usize {
        self.memory.rank
    }

    fn own_warp(&mut self) -> &mut WatchedWarp {
        &mut self.detector.warps[self.warp as usize]
    }

    fn clock(&mut self) -> &mut WarpClock {
        &mut self.own_warp().clock
    }

    /// The step's lanes, now.
    fn mark(&self) -> Mark {
        Mark {
            time: self.detector.warps[self.warp as usize].clock.now(),
            step: self.step as u32,
            warp: self.warp,
            lanes: self.lanes,
        }
    }

    /// The step's lanes that do not know any thread of a mark to have got that far.
    fn unaware_of(&self, mark: Mark, plane: Plane) -> Lanes {
        let mut unaware = Lanes::NONE;
        for (lanes, viewer) in self.detector.warps[self.warp as usize]
            .clock
            .viewers(self.lanes)
        {
            if viewer
                .known(self.cluster, mark.warp, plane, mark.time, mark.lanes)
                .is_empty()
            {
                unaware = unaware | lanes;
            }
        }
        if mark.warp == self.warp {
            unaware - mark.lanes
        } else {
            unaware
        }
    }

    /// Reports a hazard at the first of its sides. `words` gives the message and the cure.
    fn report<'s>(
        &mut self,
        (kind, gravity): (HazardKind, Gravity),
        (access, other): (Side<'s>, Option<Side<'s>>),
        words: impl FnOnce(&Memory<'_>) -> (String, String),
    ) {
        let step = access.0.step as usize;
        if self.findings.reaches(
            (step, kind, gravity),
            other.map_or(Reach::OneSide, |_| Reach::Warp),
        ) {
            return;
        }
        let (message, cure) = words(self.memory);
        let party =
            |(mark, does)| Party::of(self.cluster, mark, self.grid.shape.warps_in_block(), does);
        let finding = Finding {
            message,
            cure,
            access: party(access),
            other: other.map(party),
        };
        self.findings.improve((step, kind, gravity), finding);
    }
}

/// Some threads at a step, and a noun for what they do there.
type Side<'a> = (Mark, &'a str);
