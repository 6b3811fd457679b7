//! Softmax and RMSNorm over the rows of a matrix of f32, f16 or bf16.
//!
//! A block takes one row, and holds it in registers. So each value is read once and written once, as in a copy.
//!
//! Launch a block for each row, with a thread for every 64 bytes or fewer. So a row can have 64 KiB. Its
//! bytes, and every address, must be multiples of 16.

#![no_std]

use core::array;

use ptx::math::{Convert, Float};
use ptx::{Bf16, F16, Global, Vector, block, sreg};

/// The vectors of one thread.
const VECTORS: usize = 4;

/// `N` is the number of elements in a vector.
#[ptx::kernel(softmax_f32 = <f32, 4>, softmax_f16 = <F16, 8>, softmax_bf16 = <Bf16, 8>)]
pub unsafe fn softmax<T: Convert, const N: usize>(
    input: Global<T>,
    output: Global<T>,
    columns: u32,
) {
    // A row of f32 leaves room for a second block of the largest size, with 32 registers for each thread.
    ptx::attributes!(max_threads = 1024, min_blocks = 8 / N);
    let start = sreg::ctaid_x() as usize * columns as usize;
    unsafe {
        let mut row = load::<T, N>(input.add(start), columns);
        let largest = row.as_flattened().iter().fold(f32::MIN, |a, &b| a.max(b));
        let largest = block::max(largest);
        for x in row.as_flattened_mut() {
            *x = (*x - largest).exp();
        }
        let scale = 1.0 / total(&row, columns, |sum, x| sum + x);
        store::<T, N>(output.add(start), columns, |vector, at| {
            row[vector][at] * scale
        });
    }
}

/// Divides each row by the root of its mean square, and multiplies each column by its weight.
#[ptx::kernel(rms_norm_f32 = <f32, 4>, rms_norm_f16 = <F16, 8>, rms_norm_bf16 = <Bf16, 8>)]
pub unsafe fn rms_norm<T: Convert, const N: usize>(
    input: Global<T>,
    output: Global<T>,
    columns: u32,
    weights: Global<T>,
    epsilon: f32,
) {
    ptx::attributes!(max_threads = 1024);
    let start = sreg::ctaid_x() as usize * columns as usize;
    unsafe {
        let row = load::<T, N>(input.add(start), columns);
        let squares = total(&row, columns, |sum, x| x.mul_add(x, sum));
        let scale = (squares / columns as f32 + epsilon).rsqrt();
        let weights = load::<T, N>(weights, columns);
        store::<T, N>(output.add(start), columns, |vector, at| {
            row[vector][at] * scale * weights[vector][at]
        });
    }
}

/// Whether a row is long enough to have one of this thread's vectors. Neighbouring threads have neighbouring vectors.
#[inline(always)]
fn has<const N: usize>(vector: usize, columns: u32) -> bool {
    // The bound is the same for all threads, so it needs no register in each.
    let remaining = (columns / N as u32) as i32 - (vector as u32 * sreg::ntid_x()) as i32;
    (sreg::tid_x() as i32) < remaining
}

/// This thread's part of a row, with the last vector again for those past its end.
#[inline(always)]
unsafe fn load<T: Convert, const N: usize>(row: Global<T>, columns: u32) -> [[f32; N]; VECTORS] {
    array::from_fn(|vector| {
        let place = (vector as u32 * sreg::ntid_x() + sreg::tid_x()).min(columns / N as u32 - 1);
        let values = unsafe { row.cast::<Vector<T>>().add(place as usize).read() };
        values.to_array().map(T::to_f32)
    })
}

/// A sum over the whole row.
#[inline(always)]
unsafe fn total<const N: usize>(
    row: &[[f32; N]; VECTORS],
    columns: u32,
    add: impl Fn(f32, f32) -> f32,
) -> f32 {
    let mut sum = 0.0;
    for (vector, values) in row.iter().enumerate() {
        if has::<N>(vector, columns) {
            sum = values.iter().fold(sum, |sum, &x| add(sum, x));
        }
    }
    unsafe { block::sum(sum) }
}

#[inline(always)]
unsafe fn store<T: Convert, const N: usize>(
    row: Global<T>,
    columns: u32,
    value: impl Fn(usize, usize) -> f32,
) {
    let first = row.cast::<Vector<T>>().add(sreg::tid_x() as usize);
    for vector in 0..VECTORS {
        if has::<N>(vector, columns) {
            let values = T::from_f32_array::<N>(array::from_fn(|at| value(vector, at)));
            unsafe {
                first
                    .add(vector * sreg::ntid_x() as usize)
                    .write(values.into())
            };
        }
    }
}
