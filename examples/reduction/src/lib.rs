//! Sums integers: within each warp, then within each block, then across the grid.

#![no_std]

use ptx::atomic::{Ordering, Scope};
use ptx::{Global, sreg};

const THREADS: u32 = 256;
const WARPS: u32 = THREADS / 32;
const ALL_LANES: u32 = u32::MAX;

ptx::shared! {
    static WARP_SUMS: [u32; WARPS as usize];
}

/// A function that holds a collective must be inlined.
#[inline(always)]
unsafe fn warp_sum(value: u32) -> u32 {
    ptx::match_target! {
        sm_80 => { unsafe { ptx::redux_sync_add_u32(value, ALL_LANES) } }
        _ => {
            let mut sum = value;
            for distance in [16, 8, 4, 2, 1] {
                sum = sum.wrapping_add(unsafe { ptx::shfl_sync_bfly_b32(sum, distance, 31, ALL_LANES) });
            }
            sum
        }
    }
}

/// Adds all the values to `total`, and prints how the work was shared.
///
/// # Safety
///
/// `values` must have `length` elements.
#[ptx::kernel]
pub unsafe fn reduction(values: Global<u32>, length: usize, total: Global<u32>) {
    ptx::attributes!(threads = THREADS);
    let (thread, block, blocks) = (sreg::tid_x(), sreg::ctaid_x(), sreg::nctaid_x());
    let mut sum = 0u32;
    for index in ((block * THREADS + thread) as usize..length).step_by((blocks * THREADS) as usize)
    {
        sum = sum.wrapping_add(unsafe { ptx::ld_global_nc_u32(values.add(index)) });
    }
    unsafe {
        sum = warp_sum(sum);
        if sreg::laneid() == 0 {
            WARP_SUMS.at(thread as usize / 32).write(sum);
        }
        ptx::bar_sync(0);
        sum = warp_sum(if thread < WARPS {
            WARP_SUMS.at(thread as usize).read()
        } else {
            0
        });
        if thread == 0 {
            total
                .atomic(Scope::Device)
                .fetch_add(sum, Ordering::Relaxed);
        }
    }
    if (block, thread) == (0, 0) {
        ptx::println!("{blocks} blocks of {THREADS} threads share {length} values");
    }
}
