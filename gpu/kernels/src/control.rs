//! What the judge and the kernels agree on. Both compile this file.
//!
//! A launch runs one case, in a cluster of two blocks, on one buffer. The buffer starts with a [`Control`].

/// The offset of the one tensor map.
pub const TENSOR_MAP: usize = 896;
/// The offset of the global memory that cases work on.
pub const GLOBAL: usize = 1024;
pub const LOCAL_BYTES: usize = 32;
pub const CONSTANT_BYTES: usize = 1024;

#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(
    not(target_arch = "nvptx64"),
    derive(bytemuck::Pod, bytemuck::Zeroable)
)]
pub struct Control {
    pub case: u32,
    /// How many threads of the cluster run the case.
    pub active: u32,
    /// The offset of a row for each thread: its inputs, its results, what it received, and 1 once it is done.
    pub rows: u32,
    pub row_words: u32,
    /// The offset of each block's shared memory, which is copied in before the case and out after it.
    pub shared: u32,
    pub shared_bytes: u32,
    /// The offset of each active thread's local memory.
    pub local: u32,
    /// If not 0: one more than the word of the first row that gets the state of the first block's last arrival.
    pub state_word: u32,
    /// If not 0: the first word of each row is an offset, to which the parameter's generic address is added. That one
    /// address changes from launch to launch.
    pub in_parameter: u64,
    pub barriers: [Barrier; 2],
    pub addresses: Addresses,
}

/// What is done to a block's mbarrier around the case, in this order, and what is then seen of it.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(
    not(target_arch = "nvptx64"),
    derive(bytemuck::Pod, bytemuck::Zeroable)
)]
pub struct Barrier {
    /// The arrivals that the barrier expects. 0 leaves it uninitialised.
    pub count: u32,
    pub expect_before: u32,
    pub arrivals_before: u32,
    pub complete_after: u32,
    /// How often to look whether its first phase is complete. 0 looks at nothing.
    pub patience: u32,
    pub completed: u32,
    /// The arrivals that it then took to complete one more phase, and another.
    pub arrivals: [u32; 2],
}

/// An address within its state space, and as a generic one.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(
    not(target_arch = "nvptx64"),
    derive(bytemuck::Pod, bytemuck::Zeroable)
)]
pub struct Address {
    pub in_space: u64,
    pub generic: u64,
}

impl Address {
    /// The address as a form with this state space takes it. A generic form has an empty one.
    pub fn within(self, space: &str) -> u64 {
        if space.is_empty() {
            self.generic
        } else {
            self.in_space
        }
    }
}

/// Where things are, as the first thread sees them.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(
    not(target_arch = "nvptx64"),
    derive(bytemuck::Pod, bytemuck::Zeroable)
)]
pub struct Addresses {
    pub global: Address,
    pub shared: [Address; 2],
    pub barriers: [Address; 2],
    pub local: Address,
    pub constant: Address,
    pub parameter: Address,
    pub cache_policy: u64,
}
