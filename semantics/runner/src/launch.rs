//! What a caller asks for and gets back, and the shape of a launch that a GPU accepts.

use ptxgen_launch::{Bounds, Geometry};

use crate::error::Error;
use crate::fault::Fault;
use crate::hazards::Hazard;
use crate::profile::Profile;
use crate::registers::{LANES, Lanes};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// The blocks in a cluster. A kernel with `.reqnctapercluster` needs none.
    pub cluster: Option<[u32; 3]>,
    /// The size of the dynamic shared memory.
    pub shared_bytes: u32,
    /// Whether to refuse the launch unless all its blocks can run at once.
    pub is_cooperative: bool,
    /// The bytes of each parameter.
    pub arguments: Vec<Vec<u8>>,
    /// Chooses the order of blocks, warps and asynchronous completions. With 0, blocks and warps take their turns in
    /// the order of their numbers.
    pub seed: u64,
    /// Whether to look for hazards, which changes no result.
    pub finds_hazards: bool,
    /// Whether to count bank conflicts and uncoalesced accesses.
    pub profiles: bool,
}

impl Launch {
    pub fn new(grid: [u32; 3], block: [u32; 3], arguments: Vec<Vec<u8>>) -> Self {
        Self {
            grid,
            block,
            cluster: None,
            shared_bytes: 0,
            is_cooperative: false,
            arguments,
            seed: 0,
            finds_hazards: true,
            profiles: false,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Report {
    /// What the kernel printed.
    pub output: String,
    pub steps: u64,
    /// What stopped the launch. Global memory then holds a part of the results.
    pub fault: Option<Fault>,
    /// Each statement has at most one hazard of each kind. They are in the order of their lines.
    pub hazards: Vec<Hazard>,
    /// This is empty unless the launch asks for it.
    pub profile: Profile,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub cluster: [u32; 3],
    pub is_explicit_cluster: bool,
    pub static_shared_bytes: u32,
    pub dynamic_shared_bytes: u32,
}

impl Shape {
    pub fn new(launch: &Launch, bounds: &Bounds) -> Result<Self, Error> {
        let asked = Geometry {
            grid: launch.grid,
            block: launch.block,
            cluster: launch.cluster,
            shared_bytes: launch.shared_bytes,
        };
        let admitted = bounds.admit(asked).map_err(|it| Error::Refused(it.0))?;
        Ok(Self {
            grid: admitted.grid,
            block: admitted.block,
            cluster: admitted.cluster.unwrap_or([1; 3]),
            is_explicit_cluster: admitted.cluster.is_some(),
            static_shared_bytes: bounds.static_shared_bytes as u32,
            dynamic_shared_bytes: admitted.shared_bytes,
        })
    }

    pub fn threads_in_block(&self) -> u32 {
        self.block.iter().product()
    }

    pub fn warps_in_block(&self) -> u32 {
        self.threads_in_block().div_ceil(LANES as u32)
    }

    /// The lanes that the warp with some number has in its block.
    pub(crate) fn lanes_of_warp(&self, number: u32) -> Lanes {
        let later_threads = self.threads_in_block() - number * LANES as u32;
        Lanes(!u32::MAX.unbounded_shl(later_threads))
    }

    pub fn blocks_in_cluster(&self) -> u32 {
        self.cluster.iter().product()
    }

    /// The size of the grid in clusters.
    pub fn clusters(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.grid[axis] / self.cluster[axis])
    }

    /// The coordinates of a block in the grid, from its cluster's number and its rank.
    pub fn block_at(&self, cluster: u64, rank: usize) -> [u32; 3] {
        let outer = coordinates(cluster, self.clusters());
        let inner = coordinates(rank as u64, self.cluster);
        [0, 1, 2].map(|axis| outer[axis] * self.cluster[axis] + inner[axis])
    }

    pub fn thread_at(&self, warp: usize, lane: usize) -> [u32; 3] {
        coordinates((warp * LANES + lane) as u64, self.block)
    }
}

pub(crate) fn coordinates(number: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    let row = number / width;
    [number % width, row % height, row / height].map(|it| it as u32)
}
