//! One tile of a bf16 product on Blackwell's tensor cores, with the sums in tensor memory.
//!
//! **It assembles for sm_100a, and has never been run.** So it has no host program.

#![no_std]

use ptx::kernel::{Element, InstructionDescriptor, MatrixDescriptor, Swizzle, TensorMap};
use ptx::{Bf16, Global, Shared, Tmem, ptx, sreg};

/// The tile's rows and columns. Each row of sums is a lane of tensor memory, and has a thread.
const SIDE: u32 = 128;
/// 128 bytes, the width of the swizzle.
const TILE_K: u32 = 64;
const PRODUCT: InstructionDescriptor =
    InstructionDescriptor::new(SIDE, SIDE, Element::F32, Element::Bf16, Element::Bf16);

ptx::shared! {
    static A: [Bf16; (SIDE * TILE_K) as usize], align = 1024;
    static B: [Bf16; (SIDE * TILE_K) as usize], align = 1024;
    static LOADED: [u64; 1];
    static MULTIPLIED: [u64; 1];
    /// Where `tcgen05.alloc` writes the address.
    static SUMS: [Tmem; 1];
}

/// `c = a · bᵀ`, with a block for each tile. All three are row-major, and `c` has `n` columns.
///
/// # Safety
///
/// The maps must describe the matrices, with a 128-byte swizzle and boxes of 64 columns by 128 rows. The grid must be
/// `n / 128` by `m / 128`, and `k` a multiple of 64 above zero.
#[ptx::kernel]
pub unsafe fn tcgen05_product(a: TensorMap, b: TensorMap, c: Global<f32>, n: u32, k: u32) {
    ptx::attributes!(threads = SIDE);
    let (a, b) = (a.address(), b.address());
    let (thread, warp) = (sreg::tid_x(), sreg::tid_x() / 32);
    let (top, left) = (sreg::ctaid_y() * SIDE, sreg::ctaid_x() * SIDE);
    unsafe {
        if warp == 0 {
            ptx::tcgen05_alloc_cta_group_1_sync_aligned_shared_cta_b32(SUMS.address(), SIDE);
            ptx::tcgen05_relinquish_alloc_permit_cta_group_1_sync_aligned();
        }
        if thread == 0 {
            ptx::mbarrier_init_shared_b64(LOADED.address(), 1);
            ptx::mbarrier_init_shared_b64(MULTIPLIED.address(), 1);
            ptx::fence_mbarrier_init_release_cluster();
        }
        synchronize();
        let sums = SUMS.address().read();

        // One thread starts every copy and every product.
        if thread == 0 {
            for step in 0..k / TILE_K {
                ptx::mbarrier_arrive_expect_tx_shared_b64(LOADED.address(), 4 * SIDE * TILE_K);
                load(A.address(), a, top, step);
                load(B.address(), b, left, step);
                wait(LOADED.address(), step);
                multiply(sums, step > 0);
                wait(MULTIPLIED.address(), step);
            }
        }
        synchronize();

        let row = c.add((top + thread) as usize * n as usize + left as usize);
        for column in (0..SIDE).step_by(32) {
            let values = ptx::tcgen05_ld_sync_aligned_32x32b_x32_b32(sums.add(32 * warp, column));
            row.add(column as usize).cast().write(values.wait());
        }
        synchronize();
        if warp == 0 {
            ptx::tcgen05_dealloc_cta_group_1_sync_aligned_b32(sums, SIDE);
        }
    }
}

#[inline(always)]
unsafe fn load(tile: Shared<Bf16>, map: *const TensorMap, row: u32, step: u32) {
    unsafe {
        ptx!(
            "cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes",
            tile,
            map,
            [step * TILE_K, row].map(u32::cast_signed),
            LOADED.address(),
        );
    }
}

/// Starts the product of the two tiles. `MULTIPLIED` completes when it is done.
#[inline(always)]
unsafe fn multiply(sums: Tmem, accumulate: bool) {
    let descriptor = |tile: Shared<Bf16>, part: usize| {
        let start = MatrixDescriptor::new(tile.add(16 * part));
        start.swizzle(Swizzle::Bytes128).stride(1024).tcgen05()
    };
    unsafe {
        ptx::tcgen05_fence_after_thread_sync();
        for part in 0..TILE_K as usize / 16 {
            let (a, b) = (descriptor(A.address(), part), descriptor(B.address(), part));
            ptx::tcgen05_mma_cta_group_1_kind_f16(
                sums,
                a,
                b,
                PRODUCT.to_bits(),
                accumulate || part > 0,
            );
        }
        let barrier = MULTIPLIED.address().to_cluster();
        ptx::tcgen05_commit_cta_group_1_mbarrier_arrive_one_shared_cluster_b64(barrier);
    }
}

#[inline(always)]
unsafe fn wait(barrier: Shared<u64>, step: u32) {
    while !unsafe { ptx::mbarrier_try_wait_parity_shared_b64(barrier, step % 2) } {}
}

/// A barrier for the block, which also orders its use of tensor memory.
#[inline(always)]
unsafe fn synchronize() {
    unsafe {
        ptx::tcgen05_fence_before_thread_sync();
        ptx::bar_warp_sync(u32::MAX);
        ptx::bar_sync(0);
        ptx::tcgen05_fence_after_thread_sync();
    }
}
