//! The running softmax of 64 × 128 scores, as `wgmma` spreads them over a warpgroup.
//!
//! A thread has parts of two rows, and four neighbouring threads have those rows whole.
//!
//! A weight is the exponential of a score minus its row's reference. The usual reference is the largest score so far,
//! but any reference gives the same result while nothing overflows. So a row keeps the largest score of its first
//! tile, and most steps neither look for a maximum nor rescale the sums.

use core::array;
use core::f32::consts::LOG2_E;

use ptx::layout::wgmma_d_m64n128_b32 as layout;
use ptx::math::Float;
use ptx::{Bf16x2, sreg, warp};

use crate::tile::Fragments;

/// One thread's part of a matrix.
pub type Values = [f32; 64];

/// The references are raised when a thread's weights in one row of a tile add up to more than this.
const WEIGHT_LIMIT: f32 = 65536.0;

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
    /// The scaled score that has the weight 1 in each row.
    references: [f32; 2],
    /// The sum of the weights in this thread's part of each row.
    totals: [f32; 2],
}

impl Softmax {
    /// Starts from a task's first scores, and gives their weights.
    #[inline(always)]
    pub unsafe fn start(scores: &Values, scale: f32) -> (Self, Fragments) {
        let scale = scale * LOG2_E;
        let mut softmax = Self {
            scale,
            references: unsafe { largest(scores) }.map(|score| reference(score, scale)),
            totals: [0.0; 2],
        };
        let weights;
        (weights, softmax.totals) = softmax.weigh(scores);
        (softmax, weights)
    }

    /// Gives the weights of further scores. If it has to raise the references, it rescales `sums` to match.
    #[inline(always)]
    pub unsafe fn step(&mut self, scores: &Values, sums: &mut Values) -> Fragments {
        let (mut weights, mut totals) = self.weigh(scores);
        let is_too_large = totals[0].max(totals[1]) > WEIGHT_LIMIT;
        if unsafe { ptx::vote_sync_any_pred(is_too_large, warp::ALL) } {
            *sums = rescale(*sums, self.raise(unsafe { largest(scores) }));
            (weights, totals) = self.weigh(scores);
        }
        self.totals = [0, 1].map(|row| self.totals[row] + totals[row]);
        weights
    }

    /// The weights, and this thread's sum of them in each row.
    #[inline(always)]
    fn weigh(&self, scores: &Values) -> (Fragments, [f32; 2]) {
        // The compiler can leave out an addition to -0, but not one to +0.
        let (mut weights, mut totals) = (*scores, [-0.0; 2]);
        for (index, value) in weights.iter_mut().enumerate() {
            let shift = -self.references[row_of(index)];
            *value = ptx::ex2_approx_ftz_f32(value.mul_add(self.scale, shift));
            totals[row_of(index)] += *value;
        }
        (round(&weights), totals)
    }

    /// Raises the references to at least `scores`, and gives the factors that bring earlier weights to the new scale.
    #[inline(always)]
    fn raise(&mut self, scores: [f32; 2]) -> [f32; 2] {
        let mut factors = [0.0; 2];
        for row in 0..2 {
            let before = self.references[row];
            self.references[row] = before.max(reference(scores[row], self.scale));
            factors[row] = ptx::ex2_approx_ftz_f32(before - self.references[row]);
            self.totals[row] *= factors[row];
        }
        factors
    }

    /// The factors that make each row's weights add up to 1.
    #[inline(always)]
    pub unsafe fn normalizers(&self) -> [f32; 2] {
        let mut factors = self.totals;
        for factor in &mut factors {
            *factor = ptx::ptx!("rcp.approx.ftz.f32", unsafe {
                across_row(*factor, |a, b| a + b)
            });
        }
        factors
    }
}

/// Scales a score for use as a reference. It is rounded up and finite, so that the score's weight cannot overflow or be
/// NaN, even if the score is hugely negative.
#[inline(always)]
fn reference(score: f32, scale: f32) -> f32 {
    let scaled: f32 = ptx::ptx!("mul.rp.f32", score, scale);
    scaled.max(f32::MIN)
}

/// The largest score in each of the thread's rows.
#[inline(always)]
unsafe fn largest(scores: &Values) -> [f32; 2] {
    let mut largest = [scores[0], scores[2]];
    for (index, &score) in scores.iter().enumerate() {
        largest[row_of(index)] = largest[row_of(index)].max(score);
    }
    largest.map(|partial| unsafe { across_row(partial, f32::max) })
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
