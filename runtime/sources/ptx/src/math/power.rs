//! `powf`, as 2 to the power of `y * log2(x)`.
//!
//! That product reaches 150, and its absolute error is the result's relative one. So it is kept as a sum of two floats.

use super::constants::{EXP2, LOG2_E, LOG2_OF_RATIO};
use super::instructions::{ROUNDER, abs, fast_reciprocal, fma, neg, polynomial, select, trunc};
use super::logarithm::{Split, is_positive_and_finite};

/// 2 to any greater power is infinite, and to its opposite zero.
const OUT_OF_RANGE: f32 = 160.0;

#[inline(always)]
pub fn powf(x: f32, y: f32) -> f32 {
    let (log_high, log_low) = wide_log2(abs(x));
    let high = log_high * y;
    let low = fma(log_low, y, fma(log_high, y, neg(high)));
    let limit = select(high < 0.0, 0.0, f32::INFINITY);
    let magnitude = select(abs(high) > OUT_OF_RANGE, limit, wide_exp2(high, low));
    if is_positive_and_finite(x) && abs(y) < f32::INFINITY {
        magnitude
    } else {
        special(x, y, magnitude)
    }
}

/// The logarithm of a positive, finite number, to about 30 bits.
#[inline(always)]
fn wide_log2(x: f32) -> (f32, f32) {
    const SLOPE: [f32; 2] = [2.0 * LOG2_E[0], 2.0 * LOG2_E[1]];
    let split = Split::new(x);
    let (offset, exponent) = (split.offset, split.exponent);
    // `1 + offset` is `(1 + ratio) / (1 - ratio)`.
    let reciprocal = fast_reciprocal(offset + 2.0);
    let ratio = offset * reciprocal;
    let ratio_low = fma(neg(ratio), offset, fma(ratio, -2.0, offset)) * reciprocal;

    let square = ratio * ratio;
    let curve = polynomial(square, LOG2_OF_RATIO) * square;
    let high = fma(ratio, SLOPE[0], exponent);
    let mut low = fma(ratio, SLOPE[0], exponent - high);
    low = fma(ratio_low, fma(curve, 3.0, SLOPE[0]), low);
    low = fma(ratio, SLOPE[1], low);
    low = fma(ratio, curve, low);
    let sum = high + low;
    (sum, low - (sum - high))
}

#[inline(always)]
fn wide_exp2(high: f32, low: f32) -> f32 {
    let rounded = high + ROUNDER;
    let rest = (high - (rounded - ROUNDER)) + low;
    let near_one = fma(polynomial(rest, EXP2), rest, 1.0);
    // The whole power may be too large for one float's exponent, so it is applied in halves.
    let power = rounded.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32;
    let two_to = |power: i32| f32::from_bits((power.wrapping_add(127) as u32) << 23);
    near_one * two_to(power >> 1) * two_to(power - (power >> 1))
}

/// The cases that C gives for `pow`. `magnitude` is right if `x` is not zero and both are finite.
#[inline(always)]
fn special(x: f32, y: f32, mut magnitude: f32) -> f32 {
    if x == 1.0 || y == 0.0 || (x == -1.0 && y.is_infinite()) {
        return 1.0;
    }
    if x.is_nan() || y.is_nan() {
        return x + y;
    }
    let is_whole = trunc(y) == y;
    if x == 0.0 || x.is_infinite() || y.is_infinite() {
        let grows = (abs(x) > 1.0) == (y > 0.0);
        magnitude = select(grows, f32::INFINITY, 0.0);
    } else if !is_whole {
        return f32::NAN;
    }
    let is_odd = is_whole && trunc(y * 0.5) != y * 0.5;
    select(is_odd, magnitude.copysign(x), magnitude)
}
