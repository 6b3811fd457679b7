//! Adds two vectors, an element for each thread.

#![no_std]

use ptx::{Global, sreg};

/// # Safety
///
/// Each address must have `length` elements.
#[ptx::kernel]
pub unsafe fn vector_add(a: Global<f32>, b: Global<f32>, sum: Global<f32>, length: usize) {
    let index = sreg::ctaid_x() as usize * sreg::ntid_x() as usize + sreg::tid_x() as usize;
    if index < length {
        unsafe {
            let (a, b) = (
                ptx::ld_global_nc_f32(a.add(index)),
                ptx::ld_global_nc_f32(b.add(index)),
            );
            ptx::st_global_f32(sum.add(index), ptx::add_rn_f32(a, b));
        }
    }
}
