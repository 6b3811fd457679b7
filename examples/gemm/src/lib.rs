//! A bf16 matrix product for Hopper: `c = a · bᵀ`, with all three row-major and sums in f32.
//!
//! Each block stays on its SM and takes tile after tile. One warpgroup only loads, through the tensor copy engine, into
//! a ring of stages. Two others multiply, each for half of the tile's rows. The two blocks of a cluster work on tiles
//! one above the other, so each loads half of their common `b` and multicasts it.
//!
//! The kernel is generic over its tile's width. A wide tile is faster, unless it leaves SMs with nothing to do.

#![no_std]

mod output;
mod ring;

use output::Output;
use ptx::kernel::{MatrixDescriptor, Swizzle, TensorMap};
use ptx::matrix::{Accumulate, Shape, Wgmma};
use ptx::{Bf16, Shared, ptx, sreg, warp};
use ring::Ring;

const TILE_M: u32 = 128;
/// 128 bytes, the width of the swizzle.
const TILE_K: u32 = 64;
const CLUSTER: u32 = 2;
const CONSUMERS: u32 = 2;
/// Tiles are taken in bands of this many clusters' rows, so that those in flight share their inputs in L2.
const BAND: u32 = 8;

const ROW_BYTES: u32 = 2 * TILE_K;
/// The stages share this much.
const RING_BYTES: u32 = 192 << 10;

ptx::shared! {
    /// The stages, and then the room that results leave through.
    static TILES: [Bf16], align = 1024;
}

/// # Safety
///
/// The maps must describe the matrices, with a 128-byte swizzle and boxes of 64 columns. A box has 128 rows for `a`,
/// `TILE_N / 2` for `b` and 16 for `c`. `m` must be a multiple of 256, `n` of `TILE_N`, and `k` of 64.
/// The launch needs 224 KiB of dynamic shared memory.
#[ptx::kernel(gemm_128x256 = <256>, gemm_128x128 = <128>)]
pub unsafe fn gemm<const TILE_N: usize>(
    a: TensorMap,
    b: TensorMap,
    c: TensorMap,
    m: u32,
    n: u32,
    k: u32,
) where
    Shape<64, TILE_N, 16>: Wgmma<Bf16, Bf16, f32>,
{
    ptx::attributes!(
        threads = 128 * (1 + CONSUMERS),
        min_blocks = 1,
        cluster = CLUSTER
    );
    let (a, b, c) = (a.address(), b.address(), c.address());
    unsafe {
        let ring = Ring::new(RING_BYTES / stage_bytes(TILE_N), CONSUMERS * CLUSTER);
        // A shuffle shows ptxas that a whole warp has the same role.
        let warpgroup = warp::shuffle(sreg::tid_x() / 128, 0, warp::ALL);
        if warpgroup == 0 {
            ptx::setmaxnreg_dec_sync_aligned_u32::<40>();
            if sreg::tid_x() == 0 {
                produce::<TILE_N>(ring, a, b, tiles(m, n, TILE_N as u32), k);
            }
        } else {
            ptx::setmaxnreg_inc_sync_aligned_u32::<232>();
            consume::<TILE_N>(ring, warpgroup - 1, c, tiles(m, n, TILE_N as u32), k);
        }
        // A block's barriers must outlive the other block's last arrival at them.
        ptx::barrier_cluster_arrive();
        ptx::barrier_cluster_wait();
    }
}

/// The first row and column of each of this block's tiles.
#[inline(always)]
fn tiles(m: u32, n: u32, width: u32) -> impl Iterator<Item = (u32, u32)> {
    let (rows, columns) = (m / (TILE_M * CLUSTER), n / width);
    (sreg::clusterid_x()..rows * columns)
        .step_by(sreg::nclusterid_x() as usize)
        .map(move |index| {
            let (top, within) = (index / (BAND * columns) * BAND, index % (BAND * columns));
            let height = BAND.min(rows - top);
            (
                ((top + within % height) * CLUSTER + sreg::cluster_ctarank()) * TILE_M,
                within / height * width,
            )
        })
}

#[inline(always)]
fn stage_bytes(width: usize) -> u32 {
    (TILE_M + width as u32) * ROW_BYTES
}

/// A stage's tiles of `a` and of `b`.
#[inline(always)]
fn stage_tiles(stage: u32, width: usize) -> (Shared<Bf16>, Shared<Bf16>) {
    let a = TILES
        .address()
        .byte_add((stage * stage_bytes(width)) as usize);
    (a, a.byte_add((TILE_M * ROW_BYTES) as usize))
}

#[inline(always)]
unsafe fn produce<const TILE_N: usize>(
    mut ring: Ring,
    a: *const TensorMap,
    b: *const TensorMap,
    tiles: impl Iterator<Item = (u32, u32)>,
    k: u32,
) {
    let share = sreg::cluster_ctarank() * (TILE_N as u32 / CLUSTER);
    for (row, column) in tiles {
        for step in 0..k / TILE_K {
            let depth = (step * TILE_K) as i32;
            unsafe {
                let (stage, full) = ring.fill(stage_bytes(TILE_N));
                let (a_tile, b_tile) = stage_tiles(stage, TILE_N);
                ptx!(
                    "cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes",
                    a_tile,
                    a,
                    [depth, row as i32],
                    full,
                );
                ptx!(
                    "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster",
                    b_tile.byte_add((share * ROW_BYTES) as usize).to_cluster(),
                    b,
                    [depth, (column + share) as i32],
                    full.to_cluster(),
                    (1 << CLUSTER) - 1,
                );
            }
        }
    }
}

#[inline(always)]
unsafe fn consume<const TILE_N: usize>(
    mut ring: Ring,
    consumer: u32,
    c: *const TensorMap,
    tiles: impl Iterator<Item = (u32, u32)>,
    k: u32,
) where
    Shape<64, TILE_N, 16>: Wgmma<Bf16, Bf16, f32>,
{
    let descriptor = |tile: Shared<Bf16>| {
        MatrixDescriptor::new(tile)
            .swizzle(Swizzle::Bytes128)
            .stride(8 * ROW_BYTES)
            .wgmma()
    };
    let mut output = Output::empty(c, TILES.address().byte_add(RING_BYTES as usize), TILE_N);
    for (row, column) in tiles {
        let mut sum = Accumulate::zeroed();
        let mut previous = None;
        unsafe {
            for step in 0..k / TILE_K {
                let stage = ring.take();
                let (a, b) = stage_tiles(stage, TILE_N);
                let (a, b) = (
                    descriptor(a.byte_add((consumer * 64 * ROW_BYTES) as usize)),
                    descriptor(b),
                );
                ptx::wgmma_fence_sync_aligned();
                // Sixteen values further along K are 32 bytes, and a descriptor counts in units of 16.
                for along in [0, 2, 4, 6] {
                    Shape::<64, TILE_N, 16>::wgmma(
                        &mut sum,
                        a + along,
                        b + along,
                        step > 0 || along > 0,
                    );
                }
                ptx::wgmma_commit_group_sync_aligned();
                ptx::wgmma_wait_group_sync_aligned::<1>();
                if let Some(done) = previous.replace(stage) {
                    Ring::release(done, CLUSTER);
                }
                output.send_next();
            }
            let sum = Accumulate::wait::<0>(sum);
            if let Some(done) = previous {
                Ring::release(done, CLUSTER);
            }
            output.replace(sum, row, column);
        }
    }
    unsafe { output.send_all() };
    ptx::cp_async_bulk_wait_group::<0>();
}
