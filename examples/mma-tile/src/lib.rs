//! One warp multiplies a 16 × 16 tile of f16 by a 16 × 8 tile on the tensor cores.

#![no_std]

use ptx::layout::{ldmatrix_address_8rows_x2, ldmatrix_address_8rows_x4, mma_cd_m16n8_b32};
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
    let thread = sreg::laneid();
    let lane = thread as usize;
    unsafe {
        ptx::cp_async_ca_shared_global::<16>(A.at(lane * 8), a.add(lane * 8));
        ptx::cp_async_ca_shared_global::<8>(B.at(lane * 4), b.add(lane * 4));
        ptx::cp_async_wait_all();
        ptx::bar_warp_sync(u32::MAX);

        // Each lane names one row of an 8 × 8 piece. The pieces of `a` go down and then across.
        let (piece, row) = (
            ldmatrix_address_8rows_x4::matrix(thread, 0),
            ldmatrix_address_8rows_x4::row(thread, 0),
        );
        let start = (piece % 2 * 8 + row) * 16 + piece / 2 * 8;
        let a = ptx::ldmatrix_sync_aligned_m8n8_x4_shared_b16(A.at(start as usize));
        let (piece, row) = (
            ldmatrix_address_8rows_x2::matrix(thread, 0),
            ldmatrix_address_8rows_x2::row(thread, 0),
        );
        let b =
            ptx::ldmatrix_sync_aligned_m8n8_x2_shared_b16(B.at((row * 16 + piece * 8) as usize));
        let sum = ptx::mma_sync_aligned_m16n8k16_row_col_f32_f16_f16_f32(
            a.map(F16x2),
            b.map(F16x2),
            [0.0; 4],
        );

        for index in [0, 2] {
            let place =
                mma_cd_m16n8_b32::row(thread, index) * 8 + mma_cd_m16n8_b32::column(thread, index);
            ptx::st_global_v2_f32(c.add(place as usize), [sum[index], sum[index + 1]]);
        }
    }
}
