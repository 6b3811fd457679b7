//! Softmax and RMSNorm over the rows of a matrix of f32, f16 or bf16.
//!
//! A block takes one row, and holds it in registers. So each value is read once and written once, as in a copy.
//!
//! Launch a block for each row, with whole warps and a thread for every 64 bytes or fewer. So a row can have 64 KiB. Its
//! bytes, and every address, must be multiples of 16.

#![no_std]

use core::array;

use ptx::math::{Convert, Float};
use ptx::{Bf16, F16, Global, sreg, warp};

/// The packs of one thread.
const PACKS: usize = 4;

/// Sixteen bytes, which one instruction moves.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Pack<T, const N: usize>([T; N]);

#[ptx::kernel(softmax_f32 = <f32, 4>, softmax_f16 = <F16, 8>, softmax_bf16 = <Bf16, 8>)]
pub unsafe fn softmax<T: Convert, const N: usize>(
    input: Global<Pack<T, N>>,
    output: Global<Pack<T, N>>,
    columns: u32,
) {
    ptx::attributes!(max_threads = 1024);
    let start = sreg::ctaid_x() as usize * (columns as usize / N);
    unsafe {
        let mut row = load(input.add(start), columns);
        let largest = row.as_flattened().iter().fold(f32::MIN, |a, &b| a.max(b));
        let largest = across_block(largest, f32::MIN, f32::max);
        for x in row.as_flattened_mut() {
            *x = (*x - largest).exp();
        }
        let scale = 1.0 / total(&row, columns, |sum, x| sum + x);
        store(output.add(start), columns, |pack, at| row[pack][at] * scale);
    }
}

/// Divides each row by the root of its mean square, and multiplies each column by its weight.
#[ptx::kernel(rms_norm_f32 = <f32, 4>, rms_norm_f16 = <F16, 8>, rms_norm_bf16 = <Bf16, 8>)]
pub unsafe fn rms_norm<T: Convert, const N: usize>(
    input: Global<Pack<T, N>>,
    output: Global<Pack<T, N>>,
    columns: u32,
    weights: Global<Pack<T, N>>,
    epsilon: f32,
) {
    ptx::attributes!(max_threads = 1024);
    let start = sreg::ctaid_x() as usize * (columns as usize / N);
    unsafe {
        let row = load(input.add(start), columns);
        let squares = total(&row, columns, |sum, x| x.mul_add(x, sum));
        let scale = (squares / columns as f32 + epsilon).rsqrt();
        let weights = load(weights, columns);
        store(output.add(start), columns, |pack, at| {
            row[pack][at] * scale * weights[pack][at]
        });
    }
}

/// Where one of this thread's packs is in a row, if the row is that long. Neighbouring threads have neighbouring packs.
#[inline(always)]
fn place<const N: usize>(pack: usize, columns: u32) -> Option<usize> {
    let place = pack as u32 * sreg::ntid_x() + sreg::tid_x();
    (place < columns / N as u32).then_some(place as usize)
}

/// This thread's part of a row, with the last pack again for those past its end.
#[inline(always)]
unsafe fn load<T: Convert, const N: usize>(
    row: Global<Pack<T, N>>,
    columns: u32,
) -> [[f32; N]; PACKS] {
    array::from_fn(|pack| {
        let place = place::<N>(pack, columns).unwrap_or(columns as usize / N - 1);
        unsafe { row.add(place).read() }.0.map(T::to_f32)
    })
}

/// A sum over the whole row.
#[inline(always)]
unsafe fn total<const N: usize>(
    row: &[[f32; N]; PACKS],
    columns: u32,
    add: impl Fn(f32, f32) -> f32,
) -> f32 {
    let mut sum = 0.0;
    for (pack, values) in row.iter().enumerate() {
        if place::<N>(pack, columns).is_some() {
            sum = values.iter().fold(sum, |sum, &x| add(sum, x));
        }
    }
    unsafe { across_block(sum, 0.0, |a, b| a + b) }
}

#[inline(always)]
unsafe fn store<T: Convert, const N: usize>(
    row: Global<Pack<T, N>>,
    columns: u32,
    value: impl Fn(usize, usize) -> f32,
) {
    for pack in 0..PACKS {
        if let Some(place) = place::<N>(pack, columns) {
            let values = Pack(T::from_f32_array(array::from_fn(|at| value(pack, at))));
            unsafe { row.add(place).write(values) };
        }
    }
}

/// Combines a value from every thread of the block. A kernel may call it once for each `combine`.
#[inline(always)]
unsafe fn across_block(value: f32, neutral: f32, combine: impl Fn(f32, f32) -> f32 + Copy) -> f32 {
    let of_warps = ptx::shared_array!([f32; 32]);
    let lane = sreg::laneid();
    unsafe {
        let value = across_warp(value, combine);
        if lane == 0 {
            of_warps
                .address()
                .add(sreg::tid_x() as usize / 32)
                .write(value);
        }
        ptx::bar_sync(0);
        let has_warp = lane < sreg::ntid_x() / 32;
        let value = if has_warp {
            of_warps.address().add(lane as usize).read()
        } else {
            neutral
        };
        across_warp(value, combine)
    }
}

#[inline(always)]
unsafe fn across_warp(mut value: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    for flipped in [16, 8, 4, 2, 1] {
        value = combine(value, unsafe {
            warp::shuffle_xor(value, flipped, warp::ALL)
        });
    }
    value
}
