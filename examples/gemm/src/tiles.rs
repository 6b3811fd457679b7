//! The sizes of a tile, and the order in which a block takes its tiles of the result.

use ptx::sreg;

/// The warpgroups that multiply. Each has 64 of a tile's rows.
pub const CONSUMERS: u32 = 2;
pub const TILE_M: u32 = 64 * CONSUMERS;
/// One step goes so far along K. That is 128 bytes, the width of the swizzle.
pub const TILE_K: u32 = 64;
/// Patches are taken in bands of so many rows, so that those in flight share their inputs in L2.
const BAND: u32 = 4;

/// The rows or the columns of the result, as this block sees them.
#[derive(Clone, Copy)]
pub struct Axis {
    pub length: u32,
    pub tile_length: u32,
    /// A tile is stored in strips of this length.
    strip_length: u32,
    /// Whether the cluster has two tiles along this axis, and not one.
    pub is_pair: bool,
    /// Which of those tiles this block has.
    pub block: u32,
}

impl Axis {
    #[inline(always)]
    pub fn new(length: u32, tile_length: u32, strip_length: u32, blocks: u32) -> Self {
        Self {
            length,
            tile_length,
            strip_length,
            is_pair: blocks == 2,
            // This is `%cluster_ctaid`, for which ptxas would divide.
            block: sreg::cluster_ctarank() & (blocks - 1),
        }
    }

    #[inline(always)]
    pub fn patches(self) -> u32 {
        let tiles = self.length.div_ceil(self.tile_length);
        if self.is_pair {
            tiles.div_ceil(2)
        } else {
            tiles
        }
    }

    #[inline(always)]
    fn span(self, patch: u32) -> Span {
        let own = ((patch << u32::from(self.is_pair)) + self.block) * self.tile_length;
        let overhang = (own + self.tile_length).saturating_sub(self.length);
        Span {
            start: own - overhang.min(own) / self.strip_length * self.strip_length,
            own,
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
    /// The first row or column that the tile stores.
    pub own: u32,
}

#[derive(Clone, Copy)]
pub struct Tile {
    pub rows: Span,
    pub columns: Span,
}

/// One block's tiles. The tiles of a cluster's blocks form a patch, and the clusters take the patches in turn.
pub struct Tiles {
    pub rows: Axis,
    pub columns: Axis,
    next: u32,
}

impl Tiles {
    #[inline(always)]
    pub fn new(rows: Axis, columns: Axis) -> Self {
        let next = sreg::ctaid_x() >> u32::from(rows.is_pair);
        Self {
            rows,
            columns,
            next,
        }
    }

    #[inline(always)]
    pub fn has_more(&self) -> bool {
        self.next < self.rows.patches() * self.columns.patches()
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
        let band_patches = (BAND * self.columns.patches()).max(1);
        let (top, within) = (patch / band_patches * BAND, patch % band_patches);
        let height = (self.rows.patches() - top).clamp(1, BAND);
        Tile {
            rows: self.rows.span(top + within % height),
            columns: self.columns.span(within / height),
        }
    }
}
