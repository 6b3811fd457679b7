//! Sums integers: within each thread, then within each block, then across the grid.

#![no_std]

use ptx::atomic::{Ordering, Scope};
use ptx::{Global, block, sreg};

const THREADS: u32 = 256;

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
    let sum = unsafe { block::Fixed::<THREADS>::sum(sum) };
    if thread == 0 {
        unsafe { total.atomic(Scope::Device) }.fetch_add(sum, Ordering::Relaxed);
    }
    if (block, thread) == (0, 0) {
        ptx::println!("{blocks} blocks of {THREADS} threads share {length} values");
    }
}
