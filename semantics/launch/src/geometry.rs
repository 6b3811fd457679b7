//! The sizes of a launch, and which of them a kernel accepts.

use serde::{Deserialize, Serialize};

const MOST_THREADS_IN_BLOCK: u64 = 1024;
const LARGEST_BLOCK: [u32; 3] = [1024, 1024, 64];
const LARGEST_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
/// Above 8, the host has to opt in.
const MOST_BLOCKS_IN_CLUSTER: u64 = 16;

/// The sizes that a host asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Geometry {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// The blocks in a cluster. A kernel with `.reqnctapercluster` needs none.
    pub cluster: Option<[u32; 3]>,
    /// The size of the dynamic shared memory.
    pub shared_bytes: u32,
}

/// What a kernel's directives and variables ask of its launches, on one chip.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Bounds {
    pub required_block: Option<[u32; 3]>,
    pub most_threads: Option<u64>,
    pub required_cluster: Option<[u32; 3]>,
    pub most_blocks_in_cluster: Option<u64>,
    pub needs_cluster: bool,
    /// With `.blocksareclusters`, a launch's grid counts clusters.
    pub grid_counts_clusters: bool,
    pub static_shared_bytes: u64,
    /// The chip's limit on a block's shared memory, once the host has opted in.
    pub most_shared_bytes: u32,
}

/// Why a GPU would refuse a launch.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl Bounds {
    /// Checks a launch. The result's grid counts blocks, and it has any cluster that the kernel requires.
    pub fn admit(&self, launch: Geometry) -> Result<Geometry, Refusal> {
        check_block(launch.block, self)?;
        let cluster = cluster_of(launch.cluster, self)?;
        let mut grid = launch.grid;
        if self.grid_counts_clusters {
            grid = [0, 1, 2].map(|axis| grid[axis].saturating_mul(cluster[axis]));
        }
        check_sizes("grid", grid, LARGEST_GRID)?;
        if (0..3).any(|axis| !grid[axis].is_multiple_of(cluster[axis])) {
            let (grid, cluster) = (text(grid), text(cluster));
            return refuse(format!(
                "the grid {grid} must be a multiple of the cluster {cluster}"
            ));
        }
        let (fixed, dynamic) = (self.static_shared_bytes, launch.shared_bytes);
        let most = self.most_shared_bytes;
        if fixed.saturating_add(dynamic.into()) > most.into() {
            return refuse(format!(
                "a block would have {fixed} bytes of static and {dynamic} of dynamic shared memory, and the most is {most} together"
            ));
        }
        Ok(Geometry {
            grid,
            cluster: launch.cluster.or(self.required_cluster),
            ..launch
        })
    }
}

/// The product of some sizes.
pub fn volume(sizes: [u32; 3]) -> u64 {
    sizes
        .map(u64::from)
        .into_iter()
        .fold(1, u64::saturating_mul)
}

fn text([x, y, z]: [u32; 3]) -> String {
    format!("{x},{y},{z}")
}

fn refuse<T>(reason: String) -> Result<T, Refusal> {
    Err(Refusal(reason))
}

fn check_sizes(noun: &str, sizes: [u32; 3], largest: [u32; 3]) -> Result<(), Refusal> {
    for ((axis, size), most) in ['x', 'y', 'z'].into_iter().zip(sizes).zip(largest) {
        if !(1..=most).contains(&size) {
            return refuse(format!(
                "the {noun}'s size in {axis} is {size}, and must be from 1 to {most}"
            ));
        }
    }
    Ok(())
}

fn check_block(block: [u32; 3], bounds: &Bounds) -> Result<(), Refusal> {
    check_sizes("block", block, LARGEST_BLOCK)?;
    let (threads, most) = (volume(block), MOST_THREADS_IN_BLOCK);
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

fn cluster_of(given: Option<[u32; 3]>, bounds: &Bounds) -> Result<[u32; 3], Refusal> {
    let cluster = match (given, bounds.required_cluster) {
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
    let (blocks, most) = (volume(cluster), MOST_BLOCKS_IN_CLUSTER);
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
