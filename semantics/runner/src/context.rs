//! All that a step can see and change.

use crate::hazards::{Party, values};
use crate::launch::Shape;
use crate::memory::Memory;
use crate::registers::{Lanes, Registers};
use crate::state::cluster::ClusterState;
use crate::state::transfer::Transfer;
use crate::state::warp::{Poll, Polled, WarpState};
use crate::stop::Outcome;

/// Ending a slice takes about as long as so many steps.
const STEPS_OF_A_POLL: u64 = 16;
/// Copying so many bytes takes about as long as a step.
const BYTES_IN_A_STEP: usize = 32;

/// What is the same for all the threads of a launch.
#[derive(Debug, Clone, Copy)]
pub(crate) struct GridState {
    pub shape: Shape,
    /// How many launches the machine has had, with this one.
    pub number: u64,
    pub profiles: bool,
    /// The address of what cooperative groups need to synchronise the grid, or 0 if its blocks cannot all run at once.
    pub workspace: u64,
    #[allow(dead_code)]
    pub finds_hazards: bool,
}

pub(crate) struct Context<'a> {
    pub registers: Registers<'a>,
    pub memory: Memory<'a>,
    pub warp: &'a mut WarpState,
    pub cluster: &'a mut ClusterState,
    pub grid: &'a GridState,
    /// The step that is running.
    pub step: usize,
    /// How many steps the warp may still run in this slice.
    pub steps_left: i64,
    /// What the lanes last looked at that they may be waiting for. The slice then ends when they go round their loop.
    pub poll: Option<Poll>,
}

impl Context<'_> {
    #[inline(always)]
    pub fn active(&self) -> Lanes {
        self.registers.active
    }

    /// Counts a slow statement as more steps, so that the limit on steps also bounds the time.
    #[inline(always)]
    pub fn charge(&mut self, steps: u64) {
        self.steps_left -= steps as i64;
    }

    /// Says that something other than memory has changed which another warp may be waiting for.
    pub fn note_change(&mut self) {
        self.memory.has_changed = true;
    }

    /// Starts an asynchronous copy for some lanes. It lands when they wait for it, or at a time that the seed chooses.
    pub fn start(&mut self, mut transfer: Transfer, lanes: Lanes) -> Outcome {
        if self.grid.finds_hazards {
            values::follow_copy(self, &mut transfer, lanes.first())?;
        }
        self.charge((transfer.pieces.len() + transfer.bytes() / BYTES_IN_A_STEP) as u64);
        let due = self.cluster.passes + self.cluster.order.delay();
        let growth = self.warp.transfers.start(transfer, self.step, lanes, due);
        if growth == 0 {
            return Ok(());
        }
        self.cluster
            .budget
            .take_for(growth as u64, "the copies in flight")
    }

    /// A lane of this warp at a step, as one side of a hazard.
    #[allow(dead_code)]
    pub fn party(&self, lane: usize, step: usize, does: impl Into<String>) -> Party {
        Party {
            cluster: self.cluster.number,
            rank: self.warp.rank,
            warp: self.warp.number,
            lane,
            step,
            does: does.into(),
        }
    }

    pub fn note_poll(&mut self, polled: Polled) {
        self.charge(STEPS_OF_A_POLL);
        // A loop that sleeps between its looks waits for what it looks at.
        if polled != Polled::Time || self.poll.is_none() {
            let step = self.step;
            self.poll = Some(Poll { step, polled });
        }
    }
}
