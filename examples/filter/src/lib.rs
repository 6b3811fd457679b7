//! Smooths a signal with weights that the host sets in constant memory.

#![no_std]

use ptx::math::Float;
use ptx::{Global, sreg};

ptx::constant! {
    static WEIGHTS: [f32; 64];
}

/// Each output is a weighted sum of the `taps` inputs from its own place on.
///
/// # Safety
///
/// `outputs` must have `length` elements, and `inputs` `taps - 1` more.
#[ptx::kernel]
pub unsafe fn filter(inputs: Global<f32>, outputs: Global<f32>, length: usize, taps: usize) {
    let index = sreg::ctaid_x() as usize * sreg::ntid_x() as usize + sreg::tid_x() as usize;
    if index < length {
        let mut sum = 0.0;
        ptx::unroll!(
            4,
            for tap in 0..taps {
                sum = unsafe {
                    inputs
                        .add(index + tap)
                        .read()
                        .mul_add(WEIGHTS.at(tap).read(), sum)
                };
            }
        );
        unsafe { outputs.add(index).write(sum) };
    }
}
