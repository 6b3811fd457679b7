//! The running softmax of 64 × 128 scores, as `wgmma` spreads them over a warpgroup.
//!
//! A thread has parts of two rows, and four neighbouring threads have those rows whole.

use core::array;
use core::f32::consts::LOG2_E;

use ptx::layout::wgmma_d_m64n128_b32 as layout;
use ptx::math::Float;
use ptx::{Bf16x2, sreg, warp};

/// One thread's part of a matrix.
pub type Values = [f32; 64];
/// The probabilities in bf16, as the left operands of eight products.
pub type Rounded = [[Bf16x2; 4]; 8];

/// Which of the thread's two rows a value is in. This is `layout::row(0, index) / 8`, but with that ptxas waits for
/// the second product earlier in the main loop, which costs 8%.
#[inline(always)]
fn row_of(index: usize) -> usize {
    index / 2 % 2
}

/// Takes out the scores from the column `end(row)` on.
#[inline(always)]
pub fn mask(scores: &mut Values, end: impl Fn(u32) -> u32) {
    let thread = sreg::tid_x();
    // A column is that of the thread's first score, plus a constant.
    let ends = [0, 2]
        .map(|index| end(layout::row(thread, index)) as i32 - layout::column(sreg::laneid(), 0) as i32);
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
pub fn round(values: &Values) -> Rounded {
    let pair = |first: usize| Bf16x2::from_f32([values[first], values[first + 1]]);
    array::from_fn(|part| array::from_fn(|register| pair(part * 8 + register * 2)))
}

pub struct Softmax {
    /// For powers of 2. It must be positive.
    scale: f32,
    largest: [f32; 2],
    /// Of this thread's part of each row.
    sums: [f32; 2],
}

impl Softmax {
    #[inline(always)]
    pub fn new(scale: f32) -> Self {
        Self {
            scale: scale * LOG2_E,
            largest: [f32::NEG_INFINITY; 2],
            sums: [0.0; 2],
        }
    }

    /// Turns scores into weights, and gives the factors that bring the earlier weights to the same scale.
    #[inline(always)]
    pub unsafe fn exponentiate(&mut self, scores: &mut Values) -> [f32; 2] {
        let before = self.largest;
        for (index, &score) in scores.iter().enumerate() {
            self.largest[row_of(index)] = self.largest[row_of(index)].max(score);
        }
        let mut factors = [0.0; 2];
        for row in 0..2 {
            self.largest[row] = unsafe { across_row(self.largest[row], f32::max) };
            factors[row] = ptx::ex2_approx_ftz_f32((before[row] - self.largest[row]) * self.scale);
            self.sums[row] *= factors[row];
        }
        for (index, score) in scores.iter_mut().enumerate() {
            let shift = -self.largest[row_of(index)] * self.scale;
            *score = ptx::ex2_approx_ftz_f32(score.mul_add(self.scale, shift));
            self.sums[row_of(index)] += *score;
        }
        factors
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

#[inline(always)]
unsafe fn across_row(mut value: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    for flipped in [1, 2] {
        value = combine(value, unsafe {
            warp::shuffle_xor(value, flipped, warp::ALL)
        });
    }
    value
}
