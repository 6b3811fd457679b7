//! Lanes of a warp that are at the same step of the same calls.

use std::cmp::Ordering;

use smallvec::SmallVec;

use crate::memory::local::Frame;
use crate::registers::Lanes;
use crate::state::warp::Poll;
use crate::stop::Awaited;

/// After so many slices, a path lets the warp's other paths run even if it does not seem to wait for them.
const MOST_SLICES_IN_A_ROW: u32 = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum State {
    Ready,
    /// The step needs lanes of the warp that are elsewhere.
    Gathering,
    /// The warp has arrived at the block's barrier with this number.
    AtBarrier(usize),
    /// The step is tried again after any change.
    Blocked(Awaited),
    /// The lanes are in a loop that only a change can end.
    Watching,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Path {
    pub step: usize,
    pub lanes: Lanes,
    /// The kernel's frame comes first.
    pub frames: SmallVec<[Frame; 1]>,
    pub state: State,
    /// What the lanes looked at lately that they may be waiting for.
    pub poll: Option<Poll>,
    /// Whether they have looked since they last went round a loop.
    pub has_polled: bool,
    /// A path that has yielded runs again only when all the ready ones have.
    pub has_yielded: bool,
    slices: u32,
    /// The cluster's count of changes when the lanes last went round a loop that only waits.
    waited_at: Option<u64>,
}

impl Path {
    pub fn new(step: usize, lanes: Lanes, frame: Frame) -> Self {
        Self {
            step,
            lanes,
            frames: SmallVec::from_buf([frame]),
            state: State::Ready,
            poll: None,
            has_polled: false,
            has_yielded: false,
            slices: 0,
            waited_at: None,
        }
    }

    pub fn frame(&self) -> Frame {
        self.frames[self.frames.len() - 1]
    }

    /// The steps that made the calls, from the outermost.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.frames[1..].iter().map(|frame| frame.call)
    }

    /// The path that is least far through the program comes first.
    pub fn order(&self, other: &Self) -> Ordering {
        let by_place = match (self.frames.len(), other.frames.len()) {
            (1, 1) => self.step.cmp(&other.step),
            _ => self
                .calls()
                .chain([self.step])
                .cmp(other.calls().chain([other.step])),
        };
        by_place.then(self.state.cmp(&other.state))
    }

    pub fn is_in_calls_of(&self, other: &Self) -> bool {
        let identity = |frame: &Frame| (frame.function, frame.call, frame.base);
        self.frames.len() == other.frames.len()
            && self
                .frames
                .iter()
                .map(identity)
                .eq(other.frames.iter().map(identity))
    }

    /// Takes in the lanes of another path if that is at the same place, and says whether it was.
    pub fn absorb(&mut self, other: &Self) -> bool {
        if self.step != other.step || self.state != other.state || !self.is_in_calls_of(other) {
            return false;
        }
        self.lanes = self.lanes | other.lanes;
        self.has_yielded &= other.has_yielded;
        self.waited_at = None;
        for (frame, other) in self.frames.iter_mut().zip(&other.frames) {
            frame.top = frame.top.max(other.top);
        }
        true
    }

    /// Notes that the lanes have gone round a loop in which they poll. They yield at once if that achieved nothing.
    pub fn end_poll(&mut self, has_changed: bool) {
        self.has_polled = false;
        self.slices += 1;
        if !has_changed || self.slices >= MOST_SLICES_IN_A_ROW {
            (self.has_yielded, self.slices) = (true, 0);
        }
    }

    /// Notes that the lanes have gone round a loop that only waits. If nothing has changed since the round before, their
    /// last look saw what is there now, so they stop until there is a change.
    pub fn end_wait(&mut self, changes: u64) {
        if self.waited_at.replace(changes) == Some(changes) {
            self.state = State::Watching;
        }
    }

    /// Notes that the lanes have used up a slice.
    pub fn end_slice(&mut self, is_alone: bool) {
        if self.slices < MOST_SLICES_IN_A_ROW {
            self.slices += 1;
            return;
        }
        (self.poll, self.has_polled) = (None, false);
        if !is_alone {
            (self.has_yielded, self.slices) = (true, 0);
        }
    }
}
