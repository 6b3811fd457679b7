//! Chooses the tile and the cluster for a product, by a small model of the kernel's time.

use std::fmt;

use anyhow::{Result, ensure};

pub const TILE_M: usize = 128;
pub const TILE_K: usize = 64;
/// There is a kernel for each of these widths of a tile.
pub const WIDTHS: [usize; 10] = [256, 240, 224, 208, 192, 160, 128, 96, 64, 32];
/// The copy engine's coordinates have 31 bits, and a tile may reach past the edge.
const LARGEST_SIZE: usize = 1 << 30;

/// In `c = a · bᵀ`, `a` is `m` × `k`, `b` is `n` × `k`, and `c` is `m` × `n`.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub m: usize,
    pub n: usize,
    pub k: usize,
}

impl Sizes {
    pub fn check(self) -> Result<()> {
        for (name, size) in [("m", self.m), ("n", self.n), ("k", self.k)] {
            ensure!(
                (1..=LARGEST_SIZE).contains(&size),
                "{name} is {size}, and must be from 1 to {LARGEST_SIZE}"
            );
        }
        for (name, size) in [("n", self.n), ("k", self.k)] {
            ensure!(
                size.is_multiple_of(8),
                "{name} is {size}, but the copy engine needs rows of a multiple of 16 bytes; pad {name} to {}",
                size.next_multiple_of(8)
            );
        }
        Ok(())
    }
}

impl From<[usize; 3]> for Sizes {
    fn from([m, n, k]: [usize; 3]) -> Self {
        Self { m, n, k }
    }
}

impl fmt::Display for Sizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} x {} x {}", self.m, self.n, self.k)
    }
}

/// How a product is launched.
#[derive(Clone, Copy)]
pub struct Plan {
    pub width: usize,
    /// A cluster has one block, or two that share their loads of `b`.
    pub cluster: usize,
    /// The number of clusters in the grid.
    pub clusters: usize,
    /// Whether the kernel may set itself up while the kernel before it ends. The result is the same.
    pub overlaps: bool,
}

impl Plan {
    /// The fastest plan for a GPU with so many SMs.
    pub fn choose(sizes: Sizes, processors: usize) -> Self {
        let mut plans = Vec::new();
        for width in WIDTHS {
            // Rows beyond the edge are slow to load, so a pair should not share a `b` that is smaller than a tile.
            if sizes.n >= width {
                plans.push(Self::new(sizes, processors, width, 2));
            }
            plans.push(Self::new(sizes, processors, width, 1));
        }
        let fastest = plans.into_iter().min_by_key(|plan| plan.cycles(sizes));
        fastest.expect("every width has a plan")
    }

    pub fn new(sizes: Sizes, processors: usize, width: usize, cluster: usize) -> Self {
        Self {
            width,
            cluster,
            clusters: patches(sizes, width, cluster)
                .min(processors / cluster)
                .max(1),
            overlaps: true,
        }
    }

    /// Estimates the time of the busiest SM. The constants come from timings on an H100.
    fn cycles(&self, sizes: Sizes) -> usize {
        let (width, cluster) = (self.width, self.cluster);
        let loaded_rows = sizes.m.min(TILE_M) + sizes.n.min(width / cluster);
        // In each step the tensor cores need 4 cycles for a column, and the loads slow them a little.
        let multiplying = 4 * width + 100 + loaded_rows / 4;
        // A row that does not start at a multiple of 32 bytes takes much longer to load.
        let loading = loaded_rows * if sizes.k.is_multiple_of(16) { 2 } else { 5 };
        let waves = patches(sizes, width, cluster).div_ceil(self.clusters);
        let pairing = if cluster == 1 { 0 } else { 500 };
        waves * sizes.k.div_ceil(TILE_K) * multiplying.max(loading) + pairing
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (width, cluster) = (self.width, self.cluster);
        write!(f, "tiles of {TILE_M} x {width} and clusters of {cluster}")
    }
}

/// How many times one cluster's tiles are needed to cover `c`.
fn patches(sizes: Sizes, width: usize, cluster: usize) -> usize {
    sizes.m.div_ceil(TILE_M * cluster) * sizes.n.div_ceil(width)
}
