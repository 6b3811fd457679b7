//! The sizes of a tile, and the order in which a block takes its tiles of the result.

use ptx::sreg;

/// The warpgroups that multiply. Each has 64 of a tile's rows.
pub const CONSUMERS: u32 = 2;
pub const TILE_M: u32 = 64 * CONSUMERS;
/// One step goes so far along K. That is 128 bytes, the width of the swizzle.
pub const TILE_K: u32 = 64;
/// Patches are taken in bands of so many rows, so that those in flight share their inputs in L2.
const BAND: u32 = 4;

/// The rows or the columns of the result.
#[derive(Clone, Copy)]
pub struct Axis {
    pub length: u32,
    pub tile_length: u32,
    /// A tile is stored in strips of this length.
    pub strip_length: u32,
}

impl Axis {
    #[inline(always)]
    pub fn tiles(self) -> u32 {
        self.length.div_ceil(self.tile_length)
    }

    #[inline(always)]
    fn span(self, tile: u32) -> Span {
        let first_stored = tile * self.tile_length;
        let overhang = (first_stored + self.tile_length).saturating_sub(self.length);
        let strips_back = overhang.min(first_stored) / self.strip_length;
        Span {
            start: first_stored - strips_back * self.strip_length,
            first_stored,
        }
    }
}

/// Where a tile lies along one axis.
///
/// The copy engine needs several times as long for a row beyond the edge as for a real one. So a tile that would reach
/// past the edge is moved back by whole strips, and does not store the strips that belong to its neighbour.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: u32,
    pub first_stored: u32,
}

#[derive(Clone, Copy)]
pub struct Tile {
    pub rows: Span,
    pub columns: Span,
}

/// Whether the cluster has two blocks, and not one.
#[inline(always)]
pub fn is_pair() -> bool {
    sreg::cluster_nctarank() == 2
}

/// One block's tiles. The tiles of a cluster's blocks form a patch, and the clusters take the patches in turn.
pub struct Tiles {
    pub rows: Axis,
    pub columns: Axis,
    /// The result has so many rows of patches.
    pub patch_rows: u32,
    next: u32,
}

impl Tiles {
    #[inline(always)]
    pub fn new(rows: Axis, columns: Axis) -> Self {
        // ptxas would divide to find `%clusterid`.
        let (patch_rows, next) = if is_pair() {
            (rows.tiles().div_ceil(2), sreg::ctaid_x() / 2)
        } else {
            (rows.tiles(), sreg::ctaid_x())
        };
        Self {
            rows,
            columns,
            patch_rows,
            next,
        }
    }

    #[inline(always)]
    pub fn has_more(&self) -> bool {
        self.next < self.patch_rows * self.columns.tiles()
    }

    /// The number of this cluster's next patch.
    #[inline(always)]
    pub fn next_patch(&mut self) -> Option<u32> {
        let patch = self.has_more().then_some(self.next);
        self.next += sreg::nclusterid_x();
        patch
    }

    /// This block's tile in a patch. The divisions are slow, so callers do them while they would wait anyway.
    #[inline(always)]
    pub fn locate(&self, patch: u32) -> Tile {
        // Neither divisor is ever 0, and the bounds show the compiler so. Otherwise the producer and the consumers
        // would share a path that panics, and ptxas would not let the consumers use their extra registers.
        let band_patches = (BAND * self.columns.tiles()).max(1);
        let (top, within) = (patch / band_patches * BAND, patch % band_patches);
        let height = (self.patch_rows - top).clamp(1, BAND);
        let row = (top + within % height) * sreg::cluster_nctarank() + sreg::cluster_ctarank();
        Tile {
            rows: self.rows.span(row),
            columns: self.columns.span(within / height),
        }
    }
}
