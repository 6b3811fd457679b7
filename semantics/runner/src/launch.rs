//! What a caller asks for and gets back, and the shape of a launch that a GPU accepts.

use crate::error::Error;
use crate::fault::Fault;
use crate::gpu;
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
            arguments,
            seed: 0,
            finds_hazards: true,
            profiles: false,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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

/// What a kernel's directives and variables ask of its launches.
#[derive(Debug, Clone, Default)]
pub(crate) struct Bounds {
    pub required_block: Option<[u32; 3]>,
    pub most_threads: Option<u64>,
    pub required_cluster: Option<[u32; 3]>,
    pub most_blocks_in_cluster: Option<u64>,
    pub needs_cluster: bool,
    /// With `.blocksareclusters`, a launch's grid counts clusters.
    pub grid_counts_clusters: bool,
    pub static_shared_bytes: u64,
    pub most_shared_bytes: u32,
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
        check_block(launch.block, bounds)?;
        let cluster = cluster_of(launch, bounds)?;
        let mut grid = launch.grid;
        if bounds.grid_counts_clusters {
            grid = [0, 1, 2].map(|axis| grid[axis].saturating_mul(cluster[axis]));
        }
        check_sizes("grid", grid, gpu::LARGEST_GRID)?;
        if (0..3).any(|axis| !grid[axis].is_multiple_of(cluster[axis])) {
            let (grid, cluster) = (text(grid), text(cluster));
            return refuse(format!(
                "the grid {grid} must be a multiple of the cluster {cluster}"
            ));
        }
        let (fixed, dynamic) = (bounds.static_shared_bytes, launch.shared_bytes);
        let most = bounds.most_shared_bytes;
        if fixed.saturating_add(dynamic.into()) > most.into() {
            return refuse(format!(
                "a block would have {fixed} bytes of static and {dynamic} of dynamic shared memory, and the most is {most} together"
            ));
        }
        Ok(Self {
            grid,
            block: launch.block,
            cluster,
            is_explicit_cluster: launch.cluster.or(bounds.required_cluster).is_some(),
            static_shared_bytes: fixed as u32,
            dynamic_shared_bytes: dynamic,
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

pub(crate) fn volume(sizes: [u32; 3]) -> u64 {
    sizes
        .map(u64::from)
        .into_iter()
        .fold(1, u64::saturating_mul)
}

fn text([x, y, z]: [u32; 3]) -> String {
    format!("{x},{y},{z}")
}

fn refuse<T>(reason: String) -> Result<T, Error> {
    Err(Error::Refused(reason))
}

fn check_sizes(noun: &str, sizes: [u32; 3], largest: [u32; 3]) -> Result<(), Error> {
    for ((axis, size), most) in ['x', 'y', 'z'].into_iter().zip(sizes).zip(largest) {
        if !(1..=most).contains(&size) {
            return refuse(format!(
                "the {noun}'s size in {axis} is {size}, and must be from 1 to {most}"
            ));
        }
    }
    Ok(())
}

fn check_block(block: [u32; 3], bounds: &Bounds) -> Result<(), Error> {
    check_sizes("block", block, gpu::LARGEST_BLOCK)?;
    let (threads, most) = (volume(block), gpu::MOST_THREADS_IN_BLOCK);
    if threads > most {
        return refuse(format!(
            "the block has {threads} threads, and the most is {most}"
        ));
    }
    if let Some(required) = bounds.required_block
        && required != block
    {
        let (required, block) = (text(required), text(block));
        return refuse(format!(
            "the kernel's `.reqntid` requires a block of {required}, not {block}"
        ));
    }
    match bounds.most_threads {
        Some(most) if threads > most => refuse(format!(
            "the block has {threads} threads, and the kernel's `.maxntid` allows {most}"
        )),
        _ => Ok(()),
    }
}

fn cluster_of(launch: &Launch, bounds: &Bounds) -> Result<[u32; 3], Error> {
    let cluster = match (launch.cluster, bounds.required_cluster) {
        (Some(given), Some(required)) if given != required => {
            let (required, given) = (text(required), text(given));
            return refuse(format!(
                "the kernel's `.reqnctapercluster` requires a cluster of {required}, not {given}"
            ));
        }
        (Some(cluster), _) | (_, Some(cluster)) => cluster,
        (None, None) if bounds.needs_cluster => {
            return refuse(
                "the kernel has `.explicitcluster`, so the launch must give a cluster's size"
                    .into(),
            );
        }
        (None, None) => [1; 3],
    };
    let (blocks, most) = (volume(cluster), gpu::MOST_BLOCKS_IN_CLUSTER);
    if !(1..=most).contains(&blocks) {
        return refuse(format!(
            "the cluster has {blocks} blocks, and must have from 1 to {most}"
        ));
    }
    match bounds.most_blocks_in_cluster {
        Some(most) if blocks > most => refuse(format!(
            "the cluster has {blocks} blocks, and the kernel's `.maxclusterrank` allows {most}"
        )),
        _ => Ok(cluster),
    }
}
