//! An mbarrier's counts and phases.

use crate::fault::MbarrierState;
use crate::stop::{Outcome, Stop};

/// The greatest count of arrivals or of bytes.
const MOST: u32 = (1 << 20) - 1;

/// An arrival that comes too early, before the init or before its phase, is kept until it can count. That is one of the
/// orders in which the threads could have run, and the detector of hazards reports that there are others.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mbarrier {
    pub state: MbarrierState,
    pub is_initialized: bool,
    /// Whether it was initialised with `.layout::v1`.
    pub has_second_layout: bool,
    /// The number of all its arrivals.
    pub arrivals: u64,
    early_arrivals: u32,
    /// Whether copies have brought bytes in this phase.
    has_bytes: bool,
    /// Whether the last phase had copies, and no thread has looked since they came. They could have come later, so the first
    /// look finds the phase incomplete. A kernel that only peeks then fails in every order, and not just in some.
    pub is_unseen: bool,
}

impl Mbarrier {
    pub fn initialize(&mut self, count: u32, has_second_layout: bool) -> Outcome {
        if !(1..=MOST).contains(&count) {
            return Err(Stop::illegal(format!(
                "an mbarrier's count is {count}, and must be from 1 to {MOST}"
            )));
        } else if self.is_initialized {
            *self = Self::default();
        }
        (self.state.expected_arrivals, self.state.missing_arrivals) = (count, count);
        (self.is_initialized, self.has_second_layout) = (true, has_second_layout);
        self.advance();
        Ok(())
    }

    /// Whether the latest phase with this parity is complete.
    pub fn has_completed(&self, parity: u32) -> bool {
        (self.state.phase ^ parity) & 1 == 1
    }

    pub fn arrive(&mut self, count: u32) {
        self.arrivals += u64::from(count);
        self.early_arrivals = self.early_arrivals.saturating_add(count);
        self.advance();
    }

    /// Makes this phase need one more arrival.
    pub fn postpone(&mut self) {
        self.state.missing_arrivals = self.state.missing_arrivals.saturating_add(1);
    }

    /// Makes the later phases need fewer arrivals.
    pub fn drop_arrivals(&mut self, count: u32) {
        self.state.expected_arrivals = self.state.expected_arrivals.saturating_sub(count);
    }

    /// Expects more bytes, or with a negative number counts those that have come.
    pub fn expect_bytes(&mut self, bytes: i64) -> Outcome {
        let missing = i64::from(self.state.missing_bytes) + bytes;
        if missing.unsigned_abs() > MOST.into() {
            return Err(Stop::illegal(format!(
                "the mbarrier's count of bytes becomes {missing}, and must stay within {MOST} of zero"
            )));
        }
        self.state.missing_bytes = missing as i32;
        self.advance();
        Ok(())
    }

    /// Counts the bytes of a copy that has landed.
    pub fn receive(&mut self, bytes: u32) -> Outcome {
        self.has_bytes = true;
        self.expect_bytes(-i64::from(bytes))
    }

    fn advance(&mut self) {
        if !self.is_initialized {
            return;
        }
        self.count_early_arrivals();
        if self.state.missing_arrivals == 0 && self.state.missing_bytes == 0 {
            self.state.phase = self.state.phase.wrapping_add(1);
            self.state.missing_arrivals = self.state.expected_arrivals;
            self.is_unseen = std::mem::take(&mut self.has_bytes);
            // What would complete a second phase at once is dropped, so that waiters see this one.
            self.early_arrivals = self
                .early_arrivals
                .min(self.state.expected_arrivals.saturating_sub(1));
            self.count_early_arrivals();
        }
    }

    fn count_early_arrivals(&mut self) {
        let counted = self.early_arrivals.min(self.state.missing_arrivals);
        self.state.missing_arrivals -= counted;
        self.early_arrivals -= counted;
    }
}
