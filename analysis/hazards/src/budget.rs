//! The limit on the work for one kernel.

use std::cell::Cell;

/// A unit is about the work of following one instruction.
const LEAST_UNITS: usize = 20_000;
const UNITS_PER_STEP: usize = 400;
/// This limit also bounds the memory that paths take.
const MOST_UNITS: usize = 20_000_000;

/// The budget grows in proportion to the kernel, so no input makes the analysis slow.
pub(crate) struct Budget(Cell<usize>);

impl Budget {
    pub fn for_size(steps: usize) -> Self {
        Self(Cell::new(
            MOST_UNITS.min(LEAST_UNITS + UNITS_PER_STEP * steps),
        ))
    }

    pub fn spend(&self, units: usize) {
        self.0.set(self.0.get().saturating_sub(units));
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}
