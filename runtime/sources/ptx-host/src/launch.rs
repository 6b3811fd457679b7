//! The sizes and the options of one launch.

use ptxgen_launch::{Bounds, Geometry};

use crate::driver::Scheduling;

/// A size in up to three dimensions: a number, or an array or a tuple of two or three.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size([i128; 3]);

macro_rules! sizes_from {
    ($($number:ty),*) => {$(
        impl From<$number> for Size {
            fn from(x: $number) -> Self {
                [x, 1, 1].into()
            }
        }

        impl From<[$number; 2]> for Size {
            fn from([x, y]: [$number; 2]) -> Self {
                [x, y, 1].into()
            }
        }

        impl From<[$number; 3]> for Size {
            fn from(sizes: [$number; 3]) -> Self {
                Self(sizes.map(|size| size as i128))
            }
        }

        impl From<($number, $number)> for Size {
            fn from((x, y): ($number, $number)) -> Self {
                [x, y, 1].into()
            }
        }

        impl From<($number, $number, $number)> for Size {
            fn from((x, y, z): ($number, $number, $number)) -> Self {
                [x, y, z].into()
            }
        }
    )*};
}

sizes_from!(i32, u32, u64, usize);

impl Size {
    fn in_32_bits(self, noun: &str) -> Result<[u32; 3], String> {
        let mut sizes = [0; 3];
        for (place, size) in self.0.into_iter().enumerate() {
            let axis = ['x', 'y', 'z'][place];
            sizes[place] = u32::try_from(size).map_err(|_| {
                format!(
                    "the {noun}'s size in {axis} is {size}, and must be positive and fit 32 bits"
                )
            })?;
        }
        Ok(sizes)
    }
}

/// How a kernel is launched. What its `attributes!` state need not be repeated here.
#[derive(Debug, Clone)]
#[must_use]
pub struct Launch {
    grid: Size,
    block: Option<Size>,
    cluster: Option<Size>,
    shared_bytes: Option<usize>,
    pub(crate) scheduling: Scheduling,
    pub(crate) seed: u64,
    pub(crate) allowed: Vec<String>,
}

impl Launch {
    /// A grid of blocks, each with so many threads.
    pub fn new(grid: impl Into<Size>, block: impl Into<Size>) -> Self {
        Self {
            block: Some(block.into()),
            ..Self::grid(grid)
        }
    }

    /// A grid of the blocks that the kernel's `attributes!(threads = …)` states.
    pub fn grid(grid: impl Into<Size>) -> Self {
        Self {
            grid: grid.into(),
            block: None,
            cluster: None,
            shared_bytes: None,
            scheduling: Scheduling::default(),
            seed: 0,
            allowed: Vec::new(),
        }
    }

    /// The fewest blocks that have at least `threads` threads in each dimension, and at least one block.
    pub fn covering(threads: impl Into<Size>, block: impl Into<Size>) -> Self {
        let (threads, block) = (threads.into(), block.into());
        let blocks = |axis: usize| match threads.0[axis] {
            count @ 0.. => (count - 1).max(0) / block.0[axis].max(1) + 1,
            negative => negative,
        };
        Self::new(Size([0, 1, 2].map(blocks)), block)
    }

    /// Groups the blocks into clusters of this size.
    pub fn cluster(mut self, blocks: impl Into<Size>) -> Self {
        self.cluster = Some(blocks.into());
        self
    }

    /// The size of each block's dynamic shared memory.
    pub fn shared(mut self, bytes: usize) -> Self {
        self.shared_bytes = Some(bytes);
        self
    }

    /// Lets the kernel start before the one in front of it has ended, from sm_90 on. This is CUDA's programmatic
    /// dependent launch, so the kernel must run `griddepcontrol.wait` before it touches what the other one does.
    pub fn overlapping(mut self) -> Self {
        self.scheduling.overlaps = true;
        self
    }

    /// Has the device run all the blocks at once, or else refuse the launch.
    pub fn cooperative(mut self) -> Self {
        self.scheduling.is_cooperative = true;
        self
    }

    /// On the runner, chooses another legal order of blocks, warps and asynchronous completions.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// On the runner, leaves out the hazards with a code, such as `race`.
    pub fn allow(mut self, code: &str) -> Self {
        self.allowed.push(code.to_owned());
        self
    }

    /// Fills in what the kernel states. An error is the reason why the two do not fit.
    pub(crate) fn geometry(&self, kernel: &Description) -> Result<Geometry, String> {
        let block = match (self.block, kernel.block) {
            (Some(given), _) => given.in_32_bits("block")?,
            (None, Some(stated)) => stated,
            (None, None) => return Err(NO_BLOCK.into()),
        };
        let shared_bytes = match (self.shared_bytes, kernel.dynamic_shared) {
            (Some(given), DynamicShared::Bytes(needed)) if given < needed as usize => {
                return Err(format!(
                    "the kernel needs {needed} bytes of dynamic shared memory, and the launch gives {given}; \
                     leave out `.shared(…)`"
                ));
            }
            (Some(given), _) => u32::try_from(given)
                .map_err(|_| format!("no GPU has {given} bytes of shared memory"))?,
            (None, DynamicShared::Bytes(needed)) => needed,
            (None, DynamicShared::Unused) => 0,
            (None, DynamicShared::ChosenAtLaunch) => return Err(NO_SHARED_SIZE.into()),
        };
        Ok(Geometry {
            grid: self.grid.in_32_bits("grid")?,
            block,
            cluster: (self.cluster.map(|it| it.in_32_bits("cluster"))).transpose()?,
            shared_bytes,
        })
    }
}

const NO_BLOCK: &str = "the kernel states no block; give one with `Launch::new(grid, block)`, \
    or put `attributes!(threads = …)` in the kernel";
const NO_SHARED_SIZE: &str = "the kernel uses dynamic shared memory; give its size with `.shared(bytes)`, \
    or put `attributes!(dynamic_shared = …)` in the kernel";

/// What `ptxgen build` found that a kernel's launches need.
#[derive(Debug, Clone, Copy)]
pub struct Description {
    pub name: &'static str,
    pub block: Option<[u32; 3]>,
    pub most_threads: Option<u64>,
    pub cluster: Option<[u32; 3]>,
    pub dynamic_shared: DynamicShared,
    /// The least limit on a thread's stack. It is 0 where the driver sizes the stack itself.
    pub stack_bytes: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DynamicShared {
    Unused,
    ChosenAtLaunch,
    Bytes(u32),
}

impl Description {
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds {
            required_block: self.block,
            most_threads: self.most_threads,
            required_cluster: self.cluster,
            ..Bounds::default()
        }
    }
}
