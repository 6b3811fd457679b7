//! The time that passes when no thread can go on, so that the waits with a time limit end.
//!
//! The time passes in leaps that double, so the wait with the shortest limit ends first.

use crate::fault::{Fault, FaultKind, Wait};

/// A microsecond, in nanoseconds.
const FIRST_LEAP: u64 = 1_000;
/// About two weeks.
const LONGEST_LEAP: u64 = 1 << 50;
/// Waits that outlast this time, which is over a century, are a deadlock.
const MOST_TIME: u64 = 1 << 62;

#[derive(Debug, Default)]
pub(super) struct Idle {
    /// The sum of the leaps.
    pub time: u64,
    /// The last leap, or zero if something has changed since.
    pub last_leap: u64,
    /// What the warps waited for when the launch last came to a standstill.
    pub waits: Vec<Wait>,
}

impl Idle {
    /// The time to pass next, or `None` if there is no more.
    pub fn leap(&mut self) -> Option<u64> {
        if self.time >= MOST_TIME {
            return None;
        }
        self.last_leap = (2 * self.last_leap).clamp(FIRST_LEAP, LONGEST_LEAP);
        self.time += self.last_leap;
        Some(self.last_leap)
    }

    /// A wait that times out usually traps, and the standstill tells why it did.
    pub fn explain(&mut self, fault: &mut Fault) {
        if fault.kind == FaultKind::Trap && !self.waits.is_empty() {
            fault.message += ", after a wait had timed out because no thread could go on";
            fault.waits = std::mem::take(&mut self.waits);
        }
    }
}
