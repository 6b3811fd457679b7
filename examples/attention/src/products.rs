//! The two products of a step.

use ptx::kernel::{MatrixDescriptor, Swizzle};
use ptx::{Accumulator, Bf16, Shared};

use crate::tile::{Fragments, HALF_BYTES, ROW_BYTES};

/// One thread's part of a product of 64 × 128 values.
pub type Product = Accumulator<f32, 64>;

/// Starts `queries · keysᵀ`.
#[inline(always)]
pub unsafe fn start_scores(queries: Shared<Bf16>, keys: Shared<Bf16>) -> Product {
    let (queries, keys) = (descriptor(queries).wgmma(), descriptor(keys).wgmma());
    let mut scores = Product::zeroed();
    unsafe {
        ptx::wgmma_fence_sync_aligned();
        for part in 0..8 {
            let along = part / 4 * HALF_BYTES + part % 4 * 32;
            ptx::wgmma_mma_async_sync_aligned_m64n128k16_f32_bf16_bf16::<1, 1, 0, 0>(
                &mut scores,
                advance(queries, along),
                advance(keys, along),
                part != 0,
            );
        }
        ptx::wgmma_commit_group_sync_aligned();
    }
    scores
}

/// Starts to add `weights · values` to the sums. A task's first such product replaces them instead.
#[inline(always)]
pub unsafe fn start_sums(
    sums: &mut Product,
    weights: &Fragments,
    values: Shared<Bf16>,
    is_first: bool,
) {
    let values = descriptor(values).leading(HALF_BYTES).wgmma();
    unsafe {
        ptx::wgmma_fence_sync_aligned();
        for (part, &weights) in (0..).zip(weights) {
            let rows = advance(values, part * 16 * ROW_BYTES);
            ptx::wgmma_mma_async_sync_aligned_m64n128k16_f32_bf16_bf16_areg::<1, 1, 1>(
                sums,
                weights,
                rows,
                part != 0 || !is_first,
            );
        }
        ptx::wgmma_commit_group_sync_aligned();
    }
}

#[inline(always)]
fn descriptor(tile: Shared<Bf16>) -> MatrixDescriptor {
    MatrixDescriptor::new(tile)
        .swizzle(Swizzle::Bytes128)
        .stride(8 * ROW_BYTES)
}

/// Moves a descriptor's address, which is in its low word and counts in units of 16 bytes.
#[inline(always)]
fn advance(descriptor: u64, bytes: u32) -> u64 {
    descriptor & !0xffff_ffff | u64::from(descriptor as u32 + bytes / 16)
}
