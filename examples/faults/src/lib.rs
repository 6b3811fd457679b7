//! Two kernels with a planted fault each, to show `--lineinfo` and `--panic-messages`.

#![no_std]

use ptx::{Global, sreg};

#[inline(always)]
unsafe fn clear(values: Global<f32>, index: usize) {
    unsafe { ptx::st_global_f32(values.add(index), 0.0) }; // compute-sanitizer names this line.
}

/// Writes one element too many.
#[ptx::kernel]
pub unsafe fn overrun(values: Global<f32>, length: usize) {
    let index = sreg::tid_x() as usize;
    if index <= length {
        unsafe { clear(values, index) };
    }
}

/// Indexes one element too far.
#[ptx::kernel]
pub unsafe fn panics(values: *mut f32, length: usize) {
    let values = unsafe { core::slice::from_raw_parts(values, length) };
    let index = sreg::tid_x() as usize;
    if index <= length {
        assert!(values[index] >= 0.0); // The panic names this line.
    }
}
