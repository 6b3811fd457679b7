//! An mbarrier's counts and phases.

use crate::fault::MbarrierState;
use crate::stop::{Outcome, Stop};

/// The greatest count of arrivals or of bytes.
const MOST: u32 = (1 << 20) - 1;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Mbarrier {
    pub state: MbarrierState,
    /// Whether it was initialised with `.layout::v1`.
    pub has_second_layout: bool,
}

impl Mbarrier {
    pub fn new(count: u32, has_second_layout: bool) -> Outcome<Self> {
        if !(1..=MOST).contains(&count) {
            return Err(Stop::illegal(format!(
                "an mbarrier's count is {count}, and must be from 1 to {MOST}"
            )));
        }
        let state = MbarrierState {
            phase: 0,
            expected_arrivals: count,
            missing_arrivals: count,
            missing_bytes: 0,
        };
        Ok(Self {
            state,
            has_second_layout,
        })
    }

    /// Whether the latest phase with this parity is complete.
    pub fn has_completed(&self, parity: u32) -> bool {
        (self.state.phase ^ parity) & 1 == 1
    }

    pub fn arrive(&mut self, count: u32) -> Outcome {
        let MbarrierState {
            phase,
            missing_arrivals: missing,
            missing_bytes,
            ..
        } = self.state;
        self.state.missing_arrivals = missing.checked_sub(count).ok_or_else(|| {
            Stop::illegal(format!(
                "an arrival with a count of {count} is more than the mbarrier needs: its phase {phase} lacks {missing} arrivals and {missing_bytes} bytes"
            ))
        })?;
        self.advance();
        Ok(())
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

    fn advance(&mut self) {
        if self.state.missing_arrivals == 0 && self.state.missing_bytes == 0 {
            self.state.phase = self.state.phase.wrapping_add(1);
            self.state.missing_arrivals = self.state.expected_arrivals;
        }
    }
}
