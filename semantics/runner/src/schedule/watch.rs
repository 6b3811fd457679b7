//! Finds that a warp goes round in circles.
//!
//! A warp whose whole state comes back while nothing else changes will never leave its loop by itself. So it need not
//! run until something changes, and if that holds for all warps, the launch is in a deadlock.

use super::path::Path;
use crate::memory::budget::Budget;
use crate::memory::local::Stacks;
use crate::registers::Row;

/// Most waits are over before so many slices, and then no state is ever copied.
const SLICES_BEFORE_A_COPY: u64 = 32;

#[derive(Debug)]
struct Snapshot {
    paths: Vec<Path>,
    rows: Vec<Row>,
    stacks: Vec<u8>,
    _memory: Budget,
}

#[derive(Debug, Default)]
pub(super) struct Watch {
    changes: u64,
    /// The slices since the last change.
    slices: u64,
    earlier: Option<Box<Snapshot>>,
}

impl Watch {
    /// Gets a warp's state after a slice. The state that it compares with is renewed at every power of two, so that
    /// a circle of any length is found.
    pub fn has_seen(
        &mut self,
        changes: u64,
        paths: &[Path],
        rows: &[Row],
        stacks: &Stacks,
        budget: &Budget,
    ) -> bool {
        if changes != self.changes {
            *self = Self {
                changes,
                ..Self::default()
            };
            return false;
        }
        if let Some(earlier) = &self.earlier
            && earlier.paths == paths
            && earlier.rows == rows
            && earlier.stacks == stacks.bytes
        {
            return true;
        }
        self.slices += 1;
        if self.slices >= SLICES_BEFORE_A_COPY && self.slices.is_power_of_two() {
            self.earlier = None;
            let mut memory = budget.share();
            if memory.take((size_of_val(rows) + stacks.bytes.len()) as u64) {
                self.earlier = Some(Box::new(Snapshot {
                    paths: paths.to_vec(),
                    rows: rows.to_vec(),
                    stacks: stacks.bytes.clone(),
                    _memory: memory,
                }));
            }
        }
        false
    }
}
