//! `exp`, and the functions that approach 1 exponentially.

use super::constants::{ERF, ERF_FLAT, ERF_NEAR, LOG2_E, LOG2_OF_ERFC, TANH, TANH_NEAR};
use super::instructions::{
    ROUNDER, abs, fast_exp2, fast_reciprocal, fma, fma_down, fma_saturated, polynomial, select,
};

/// 2 to a whole power, which goes in the exponent's bits, times 2 to the rest.
///
/// The whole power stops at ±126. The rest then grows, so that the product overflows or underflows as it should.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    const POWERS: f32 = 252.0;
    let share = fma_saturated(x, LOG2_E[0] / POWERS, 0.5);
    let biased_power = fma_down(share, POWERS, ROUNDER + 1.0);
    let minus_power = (ROUNDER + 127.0) - biased_power;
    let rest = fma(x, LOG2_E[1], fma(x, LOG2_E[0], minus_power));
    fast_exp2(rest) * f32::from_bits(biased_power.to_bits() << 23)
}

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    let (magnitude, square) = (abs(x), x * x);
    let near = fma(polynomial(square, TANH) * square, magnitude, magnitude);
    let growth = fast_exp2(magnitude * (2.0 * LOG2_E[0]));
    let far = fma(fast_reciprocal(growth + 1.0), -2.0, 1.0);
    select(magnitude < TANH_NEAR, near, far).copysign(x)
}

#[inline(always)]
pub fn erf(x: f32) -> f32 {
    let magnitude = abs(x);
    let near = fma(polynomial(x * x, ERF), x, x);
    let far = 1.0 - fast_exp2(polynomial(magnitude.min(ERF_FLAT), LOG2_OF_ERFC));
    select(magnitude >= ERF_NEAR, far.copysign(x), near)
}
