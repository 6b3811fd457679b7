//! The running softmax of 64 × 128 scores, as `wgmma` spreads them over a warpgroup.
//!
//! A thread has parts of two rows, and four neighbouring threads have those rows whole.

use core::array;
use core::f32::consts::LOG2_E;

use ptx::layout::wgmma_d_m64n128_b32 as layout;
use ptx::math::Float;
use ptx::{Bf16x2, sreg, warp};

use crate::tile::Fragments;

/// One thread's part of a matrix.
pub type Values = [f32; 64];

/// How far a weight may grow above 1 before its row is rescaled, as a power of 2.
const HEADROOM: f32 = 8.0;

/// Which of the thread's two rows a value is in.
#[inline(always)]
fn row_of(index: usize) -> usize {
    layout::row(0, index) as usize / 8
}

/// Takes out the scores from the column `end(row)` on.
#[inline(always)]
pub fn mask(scores: &mut Values, end: impl Fn(u32) -> u32) {
    let thread = sreg::tid_x();
    // A column is that of the thread's first score, plus a constant.
    let ends = [0, 2].map(|index| {
        end(layout::row(thread, index)) as i32 - layout::column(sreg::laneid(), 0) as i32
    });
    for (index, score) in scores.iter_mut().enumerate() {
        if layout::column(0, index) as i32 >= ends[row_of(index)] {
            *score = f32::NEG_INFINITY;
        }
    }
}

#[inline(always)]
pub fn rescale(mut values: Values, factors: [f32; 2]) -> Values {
    for (index, value) in values.iter_mut().enumerate() {
        *value *= factors[row_of(index)];
    }
    values
}

#[inline(always)]
pub fn round(values: &Values) -> Fragments {
    let pair = |first: usize| Bf16x2::from_f32([values[first], values[first + 1]]);
    array::from_fn(|part| array::from_fn(|register| pair(part * 8 + register * 2)))
}

pub struct Softmax {
    /// For powers of 2. It must be positive.
    scale: f32,
    /// The score that has the weight 1 in each row. It is the largest score, or not far below it.
    reference: [f32; 2],
    /// Of this thread's part of each row.
    sums: [f32; 2],
}

impl Softmax {
    /// Starts from a task's first scores.
    #[inline(always)]
    pub unsafe fn new(scores: &Values, scale: f32) -> Self {
        Self {
            scale: scale * LOG2_E,
            reference: largest(scores).map(|own| unsafe { across_row(own, f32::max) }),
            sums: [0.0; 2],
        }
    }

    /// Raises the references if some score in the warp is too far above its own, which is rare. It then gives the
    /// factors that bring the earlier weights to the new scale.
    #[inline(always)]
    pub unsafe fn follow(&mut self, scores: &Values) -> Option<[f32; 2]> {
        let (largest, before) = (largest(scores), self.reference);
        let rise = f32::max(largest[0] - before[0], largest[1] - before[1]) * self.scale;
        if !unsafe { ptx::vote_sync_any_pred(rise > HEADROOM, warp::ALL) } {
            return None;
        }
        let mut factors = [0.0; 2];
        for row in 0..2 {
            self.reference[row] = before[row].max(unsafe { across_row(largest[row], f32::max) });
            factors[row] =
                ptx::ex2_approx_ftz_f32((before[row] - self.reference[row]) * self.scale);
            self.sums[row] *= factors[row];
        }
        Some(factors)
    }

    /// Turns scores into weights, and adds those to their rows' sums.
    #[inline(always)]
    pub fn weights(&mut self, mut scores: Values) -> Values {
        for (index, score) in scores.iter_mut().enumerate() {
            let shift = -self.reference[row_of(index)] * self.scale;
            *score = ptx::ex2_approx_ftz_f32(score.mul_add(self.scale, shift));
            self.sums[row_of(index)] += *score;
        }
        scores
    }

    /// The factors that make each row's weights add up to 1.
    #[inline(always)]
    pub unsafe fn normalizers(&self) -> [f32; 2] {
        let mut factors = self.sums;
        for factor in &mut factors {
            *factor = ptx::ptx!("rcp.approx.ftz.f32", unsafe {
                across_row(*factor, |a, b| a + b)
            });
        }
        factors
    }
}

/// The largest score in this thread's part of each row.
#[inline(always)]
fn largest(scores: &Values) -> [f32; 2] {
    let mut largest = [scores[0], scores[2]];
    for (index, &score) in scores.iter().enumerate() {
        largest[row_of(index)] = largest[row_of(index)].max(score);
    }
    largest
}

#[inline(always)]
unsafe fn across_row(mut value: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    for flipped in [1, 2] {
        value = combine(value, unsafe {
            warp::shuffle_xor(value, flipped, warp::ALL)
        });
    }
    value
}
