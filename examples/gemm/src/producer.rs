//! The thread that loads the stages.

use ptx::kernel::TensorMap;
use ptx::{Bf16, Shared, ptx, sreg};

use crate::ring::{ROW_BYTES, Ring};
use crate::tiles::{Axis, Span, TILE_K, Tiles, is_pair};

/// This block's share in loading `a` or `b`. A pair of blocks needs the same rows of `b`, so each loads half for both.
struct Share {
    map: *const TensorMap,
    first_row: u32,
    is_for_both: bool,
    /// What all the shares of one step come to.
    stage_bytes: u32,
    cache_policy: u64,
}

impl Share {
    /// The matrix's rows lie along `axis` of the result, and so many patches read each row.
    #[inline(always)]
    fn new(map: *const TensorMap, axis: Axis, readers: u32, is_for_both: bool) -> Self {
        let (shares, share, rows) = if is_for_both {
            (2, sreg::cluster_ctarank(), axis.tile_length / 2)
        } else {
            (1, 0, axis.tile_length)
        };
        Self {
            map,
            first_row: share * rows,
            is_for_both,
            stage_bytes: shares * rows.min(axis.length) * ROW_BYTES,
            // A matrix that is read only once should not push the other out of L2. For the other, `evict_unchanged`
            // acts as no hint, while `evict_normal` is much slower when many blocks read the same rows.
            cache_policy: if readers == 1 {
                ptx!("createpolicy.fractional.L2::evict_first.b64")
            } else {
                ptx!("createpolicy.fractional.L2::evict_unchanged.b64")
            },
        }
    }

    #[inline(always)]
    unsafe fn load(&self, span: Span, step: u32, room: Shared<Bf16>, full: Shared<u64>) {
        let room = room.byte_add((self.first_row * ROW_BYTES) as usize);
        let corner = [step * TILE_K, span.start + self.first_row].map(u32::cast_signed);
        unsafe {
            if self.is_for_both {
                ptx!(
                    "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster.L2::cache_hint",
                    room.to_cluster(),
                    self.map,
                    corner,
                    full.to_cluster(),
                    0b11,
                    self.cache_policy,
                );
            } else {
                ptx!(
                    "cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes.L2::cache_hint",
                    room,
                    self.map,
                    corner,
                    full,
                    self.cache_policy,
                );
            }
        }
    }
}

#[inline(always)]
pub unsafe fn run<const TILE_N: usize>(
    mut ring: Ring<TILE_N>,
    a: *const TensorMap,
    b: *const TensorMap,
    mut tiles: Tiles,
    steps: u32,
) {
    let a = Share::new(a, tiles.rows, tiles.columns.tiles(), false);
    let b = Share::new(b, tiles.columns, tiles.patch_rows, is_pair());
    unsafe {
        while let Some(patch) = tiles.next_patch() {
            let tile = tiles.locate(patch);
            // The kernel before this one may still write `a` or `b`. Only the first of these waits takes time.
            ptx::griddepcontrol_wait();
            for step in 0..steps {
                let stage = ring.fill(a.stage_bytes + b.stage_bytes);
                b.load(tile.columns, step, stage.b, stage.full);
                a.load(tile.rows, step, stage.a, stage.full);
            }
        }
        // The next kernel can set itself up on each SM that this one leaves.
        ptx::griddepcontrol_launch_dependents();
        ring.drain();
    }
}
