//! `ln` and `log2`.

use core::f32::consts::{FRAC_1_SQRT_2, LN_2};

use super::constants::{LN, LOG2, LOG2_E};
use super::instructions::{fast_log2, fma, polynomial, select};

const FRACTION_BITS: u32 = 23;

/// A positive, finite number as `(1 + offset) * 2^exponent`, with `1 + offset` from √½ to √2.
pub struct Split {
    pub offset: f32,
    pub exponent: f32,
    /// The number, made larger if it was subnormal.
    normal: f32,
}

impl Split {
    #[inline(always)]
    pub fn new(x: f32) -> Self {
        const STEP: f32 = (1 << FRACTION_BITS) as f32;
        let is_subnormal = x < f32::MIN_POSITIVE;
        let normal = select(is_subnormal, x * STEP, x);
        let shift = select(is_subnormal, -(FRACTION_BITS as f32), 0.0);
        let above_root = normal.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits());
        let exponent_bits = above_root & (u32::MAX << FRACTION_BITS);
        Self {
            offset: f32::from_bits(normal.to_bits().wrapping_sub(exponent_bits)) - 1.0,
            exponent: fma(exponent_bits as i32 as f32, 1.0 / STEP, shift),
            normal,
        }
    }

    /// Corrects a logarithm if the number was zero, negative, infinite or a NaN. Every base gives the same for those.
    #[inline(always)]
    fn unless_special(&self, logarithm: f32) -> f32 {
        let is_ordinary = is_positive_and_finite(self.normal);
        select(is_ordinary, logarithm, fast_log2(self.normal))
    }
}

#[inline(always)]
pub fn is_positive_and_finite(x: f32) -> bool {
    x.to_bits().wrapping_sub(1) < f32::MAX.to_bits()
}

#[inline(always)]
pub fn ln(x: f32) -> f32 {
    let split = Split::new(x);
    let offset = split.offset;
    let near_one = fma(polynomial(offset, LN) * offset, offset, offset);
    split.unless_special(fma(split.exponent, LN_2, near_one))
}

#[inline(always)]
pub fn log2(x: f32) -> f32 {
    let split = Split::new(x);
    let offset = split.offset;
    let tail = polynomial(offset, LOG2) * offset * offset;
    split.unless_special(fma(offset, LOG2_E[0], tail) + split.exponent)
}
