//! How much the runner may do.

use serde::{Deserialize, Serialize};

/// The number of multiprocessors of the GPU that the runner stands for.
pub const RUNNER_MULTIPROCESSORS: u32 = 132;

/// The limits of the runner.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// The most steps in one launch. A step is one statement of one warp, and a slow statement counts as several.
    pub steps: u64,
    /// The most bytes in buffers, variables and the blocks that run at once.
    pub memory_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            steps: 2_000_000_000,
            memory_bytes: 2 << 30,
        }
    }
}
