//! A bf16 matrix product for Hopper: `c = a · bᵀ`, with all three row-major and sums in f32.
//!
//! Each block stays on its SM and takes tile after tile. One warpgroup only loads, through the tensor copy engine, into
//! a ring of stages. Two others multiply, each for half of the tile's rows. The two blocks of a cluster work on tiles
//! one above the other, so each loads half of their common `b` and multicasts it.

#![no_std]

mod ring;

use ptx::kernel::{MatrixDescriptor, Swizzle, TensorMap};
use ptx::{Accumulator, Bf16, Shared, ptx, sreg};
use ring::Ring;

const TILE_M: u32 = 128;
const TILE_N: u32 = 256;
/// 128 bytes, the width of the swizzle.
const TILE_K: u32 = 64;
const CLUSTER: u32 = 2;
const CONSUMERS: u32 = 2;
/// Tiles are taken in bands of this many clusters' rows, so that those in flight share their inputs in L2.
const BAND: u32 = 8;

const ROW_BYTES: u32 = 2 * TILE_K;
const STAGE_BYTES: u32 = (TILE_M + TILE_N) * ROW_BYTES;
/// Results leave in squares of 64 × 64, and each consumer has room for two.
const SQUARE_BYTES: u32 = 64 * ROW_BYTES;

ptx::shared! {
    /// The stages, and then the squares.
    static TILES: [Bf16], align = 1024;
}

/// # Safety
///
/// The maps must describe the matrices, with a 128-byte swizzle and boxes of 64 columns by 128 rows (64 for `c`). `m`
/// and `n` must be multiples of 256, and `k` of 64. The launch needs 224 KiB of dynamic shared memory.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn gemm(
    a: TensorMap,
    b: TensorMap,
    c: TensorMap,
    m: u32,
    n: u32,
    k: u32,
) {
    ptx::attributes!(
        threads = 128 * (1 + CONSUMERS),
        min_blocks = 1,
        cluster = CLUSTER
    );
    let (a, b, c) = (a.address(), b.address(), c.address());
    unsafe {
        let ring = Ring::new(CONSUMERS * CLUSTER);
        // A shuffle shows ptxas that a whole warp has the same role.
        let warpgroup = ptx::shfl_sync_idx_b32(sreg::tid_x() / 128, 0, 31, u32::MAX);
        if warpgroup == 0 {
            ptx::setmaxnreg_dec_sync_aligned_u32::<40>();
            if sreg::tid_x() == 0 {
                produce(ring, a, b, tiles(m, n), k);
            }
        } else {
            ptx::setmaxnreg_inc_sync_aligned_u32::<232>();
            consume(ring, warpgroup - 1, c, tiles(m, n), k);
        }
        // A block's barriers must outlive the other block's last arrival at them.
        ptx::barrier_cluster_arrive();
        ptx::barrier_cluster_wait();
    }
}

/// The first row and column of each of this block's tiles.
#[inline(always)]
fn tiles(m: u32, n: u32) -> impl Iterator<Item = (u32, u32)> {
    let (rows, columns) = (m / (TILE_M * CLUSTER), n / TILE_N);
    (sreg::clusterid_x()..rows * columns)
        .step_by(sreg::nclusterid_x() as usize)
        .map(move |index| {
            let (top, within) = (index / (BAND * columns) * BAND, index % (BAND * columns));
            let height = BAND.min(rows - top);
            (
                ((top + within % height) * CLUSTER + sreg::cluster_ctarank()) * TILE_M,
                within / height * TILE_N,
            )
        })
}

/// A stage's tiles of `a` and of `b`.
#[inline(always)]
fn stage_tiles(stage: u32) -> (Shared<Bf16>, Shared<Bf16>) {
    let a = TILES.address().byte_add((stage * STAGE_BYTES) as usize);
    (a, a.byte_add((TILE_M * ROW_BYTES) as usize))
}

#[inline(always)]
unsafe fn produce(
    mut ring: Ring,
    a: *const TensorMap,
    b: *const TensorMap,
    tiles: impl Iterator<Item = (u32, u32)>,
    k: u32,
) {
    let share = sreg::cluster_ctarank() * (TILE_N / CLUSTER);
    for (row, column) in tiles {
        for step in 0..k / TILE_K {
            let depth = (step * TILE_K) as i32;
            unsafe {
                let (stage, full) = ring.fill(STAGE_BYTES);
                let (a_tile, b_tile) = stage_tiles(stage);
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
unsafe fn consume(
    mut ring: Ring,
    consumer: u32,
    c: *const TensorMap,
    tiles: impl Iterator<Item = (u32, u32)>,
    k: u32,
) {
    let descriptor = |tile: Shared<Bf16>| {
        MatrixDescriptor::new(tile)
            .swizzle(Swizzle::Bytes128)
            .stride(8 * ROW_BYTES)
            .wgmma()
    };
    for (row, column) in tiles {
        let mut sum = Accumulator::<f32, 128>::zeroed();
        let mut previous = None;
        unsafe {
            for _ in 0..k / TILE_K {
                let stage = ring.take();
                let (a, b) = stage_tiles(stage);
                let (a, b) = (
                    descriptor(a.byte_add((consumer * 64 * ROW_BYTES) as usize)),
                    descriptor(b),
                );
                ptx::wgmma_fence_sync_aligned();
                // Sixteen values further along K are 32 bytes, and a descriptor counts in units of 16.
                for along in [0, 2, 4, 6] {
                    ptx::wgmma_mma_async_sync_aligned_m64n256k16_f32_bf16_bf16::<1, 1, 0, 0>(
                        &mut sum,
                        a + along,
                        b + along,
                        true,
                    );
                }
                ptx::wgmma_commit_group_sync_aligned();
                ptx::wgmma_wait_group_sync_aligned::<1>();
                if let Some(done) = previous.replace(stage) {
                    Ring::release(done, CLUSTER);
                }
            }
            let sum = sum.wait::<0>();
            if let Some(done) = previous {
                Ring::release(done, CLUSTER);
            }
            store(&sum, consumer, c, row + consumer * 64, column);
        }
    }
    ptx::cp_async_bulk_wait_group::<0>();
}

/// Rounds a consumer's 64 × 256 sums, and sends them out through shared memory.
#[inline(always)]
unsafe fn store(sum: &[f32; 128], consumer: u32, c: *const TensorMap, row: u32, column: u32) {
    let (thread, lane) = (sreg::tid_x() % 128, sreg::laneid());
    let thread_row = thread / 32 * 16 + lane % 16;
    for part in 0..4 {
        let square = TILES.address().byte_add(
            (ring::STAGES * STAGE_BYTES + (consumer * 2 + part % 2) * SQUARE_BYTES) as usize,
        );
        unsafe {
            // The copy before last has to finish reading this square.
            ptx::cp_async_bulk_wait_group_read::<1>();
            ptx::bar_sync_count(1 + consumer, 128);
            for piece in 0..4 {
                let first = (part * 32 + piece * 8) as usize;
                let pair = |at: usize| {
                    ptx::cvt_rn_bf16x2_f32(sum[first + at + 1], sum[first + at]).to_bits()
                };
                let swizzled = (piece * 2 + lane / 16) ^ (lane % 8);
                let address = square.byte_add((thread_row * ROW_BYTES + swizzled * 16) as usize);
                ptx::stmatrix_sync_aligned_m8n8_x4_shared_b16(
                    address,
                    [pair(0), pair(2), pair(4), pair(6)],
                );
            }
            ptx::fence_proxy_async_shared_cta();
            ptx::bar_sync_count(1 + consumer, 128);
            if thread == 0 {
                let corner = [(column + part * 64) as i32, row as i32];
                ptx!(
                    "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group",
                    c,
                    corner,
                    square
                );
                ptx::cp_async_bulk_commit_group();
            }
        }
    }
}
