//! One warp multiplies a 16 × 16 tile of f16 by a 16 × 8 tile on the tensor cores.

#![no_std]

use ptx::{F16, F16x2, Global, sreg};

ptx::shared! {
    static A: [F16; 16 * 16], align = 16;
    static B: [F16; 8 * 16], align = 16;
}

/// `c = a · bᵀ`. All three are row-major: `a` is 16 × 16, `b` is 8 × 16 and `c` is 16 × 8.
///
/// # Safety
///
/// The addresses must hold those matrices, and be multiples of 16.
#[ptx::kernel]
pub unsafe fn mma_tile(a: Global<F16>, b: Global<F16>, c: Global<f32>) {
    ptx::attributes!(threads = 32);
    let lane = sreg::laneid() as usize;
    unsafe {
        ptx::cp_async_ca_shared_global::<16>(A.at(lane * 8), a.add(lane * 8));
        ptx::cp_async_ca_shared_global::<8>(B.at(lane * 4), b.add(lane * 4));
        ptx::cp_async_wait_all();
        ptx::bar_warp_sync(u32::MAX);

        // Each lane names one row of eight values, and gets two values of each 8 × 8 piece.
        let a = ptx::ldmatrix_sync_aligned_m8n8_x4_shared_b16(A.at(lane % 16 * 16 + lane / 16 * 8));
        let b =
            ptx::ldmatrix_sync_aligned_m8n8_x2_shared_b16(B.at(lane % 8 * 16 + lane / 8 % 2 * 8));
        let sum = ptx::mma_sync_aligned_m16n8k16_row_col_f32_f16_f16_f32(
            a.map(F16x2),
            b.map(F16x2),
            [0.0; 4],
        );

        let upper = c.add(lane / 4 * 8 + lane % 4 * 2);
        ptx::st_global_v2_f32(upper, [sum[0], sum[1]]);
        ptx::st_global_v2_f32(upper.add(8 * 8), [sum[2], sum[3]]);
    }
}
