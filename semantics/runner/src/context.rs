//! All that a step can see and change.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::hazards::{Party, values};
use crate::launch::Shape;
use crate::memory::Memory;
use crate::program::Program;
use crate::registers::{Lanes, Registers};
use crate::state::cluster::ClusterState;
use crate::state::transfer::{Sent, Signal, Transfer};
use crate::state::warp::{Poll, Polled, WarpState};
use crate::stop::Outcome;

/// Ending a slice takes about as long as so many steps.
const STEPS_OF_A_POLL: u64 = 16;
/// Copying so many bytes takes about as long as a step.
const BYTES_IN_A_STEP: usize = 32;

/// What is the same for all the threads of a launch.
#[derive(Debug, Clone)]
pub(crate) struct GridState {
    pub shape: Shape,
    /// How many launches the machine has had, with this one.
    pub number: u64,
    pub profiles: bool,
    /// The address of what cooperative groups need to synchronise the grid, or 0 if its blocks cannot all run at once.
    pub workspace: u64,
    pub finds_hazards: bool,
    /// The addresses of the buffers that the kernel has no way to write.
    pub unwritten: Vec<Range<u64>>,
    /// Another thread sets this to end the launch.
    pub stop: Arc<AtomicBool>,
}

impl GridState {
    pub fn never_writes(&self, address: u64) -> bool {
        let count = self.unwritten.partition_point(|it| it.start <= address);
        self.unwritten[..count]
            .last()
            .is_some_and(|it| it.contains(&address))
    }
}

pub(crate) struct Context<'a> {
    pub registers: Registers<'a>,
    pub memory: Memory<'a>,
    pub warp: &'a mut WarpState,
    pub cluster: &'a mut ClusterState,
    pub grid: &'a GridState,
    pub program: &'a Program,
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
        self.observe(|it| it.only(lanes).start_copy(&transfer));
        let due = self.cluster.passes + self.cluster.order.delay();
        let growth = self.warp.transfers.start(transfer, self.step, lanes, due);
        if growth == 0 {
            return Ok(());
        }
        self.cluster
            .budget
            .take_for(growth as u64, "the copies in flight")
    }

    /// Lands the warp's copies that are due, and signals their mbarriers.
    pub fn land_copies(&mut self) -> Outcome {
        let mut signals = Vec::new();
        let outcome =
            self.warp
                .transfers
                .complete_due(&mut self.memory, self.cluster.passes, &mut signals);
        for Sent {
            signal,
            step,
            lanes,
        } in signals
        {
            let (Signal::Arrival { mbarrier: address }
            | Signal::Bytes {
                mbarrier: address, ..
            }) = signal;
            let before = self.memory.mbarrier(address).copied();
            let mbarrier = self.memory.mbarrier_mut(address);
            match signal {
                Signal::Arrival { .. } => mbarrier.arrive(1),
                Signal::Bytes { bytes, .. } => {
                    let counted = mbarrier.receive(bytes);
                    counted.map_err(|stop| stop.at_step(step).in_lane(lanes.first()))?;
                }
            }
            let has_bytes = matches!(signal, Signal::Bytes { .. });
            self.observe(|it| it.only(lanes).land(address, step, has_bytes, before));
        }
        outcome
    }

    /// A lane of this warp at a step, as one side of a hazard.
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
