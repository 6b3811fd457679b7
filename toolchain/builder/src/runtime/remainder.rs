//! The exact remainder of a division of floats, as `%` gives it on a CPU.
//!
//! The kernel builder compiles this file into the modules that use `%`, and the `ptx` crate has it as a module.

/// `dividend % divisor`, exactly. The result has the dividend's sign.
#[inline]
pub fn remainder_f32(dividend: f32, divisor: f32) -> f32 {
    if !dividend.is_finite() || divisor.is_nan() || divisor == 0.0 {
        return f32::NAN;
    }
    let (dividend_bits, divisor_bits) = (dividend.abs().to_bits(), divisor.abs().to_bits());
    let bits = remainder_of_magnitudes(
        dividend_bits.into(),
        divisor_bits.into(),
        f32::MANTISSA_DIGITS,
    );
    f32::from_bits(bits as u32).copysign(dividend)
}

/// `dividend % divisor`, exactly. The result has the dividend's sign.
#[inline]
pub fn remainder_f64(dividend: f64, divisor: f64) -> f64 {
    if !dividend.is_finite() || divisor.is_nan() || divisor == 0.0 {
        return f64::NAN;
    }
    let bits = remainder_of_magnitudes(
        dividend.abs().to_bits(),
        divisor.abs().to_bits(),
        f64::MANTISSA_DIGITS,
    );
    f64::from_bits(bits).copysign(dividend)
}

/// Takes and gives the bits of floats that have `precision` bits of significand and no sign.
#[inline(always)]
fn remainder_of_magnitudes(dividend: u64, divisor: u64, precision: u32) -> u64 {
    if dividend < divisor {
        return dividend;
    }
    let (mut remainder, dividend_scale) = split(dividend, precision);
    let (modulus, scale) = split(divisor, precision);

    // Long division, which brings down as many zeros at a time as 64 bits have room for.
    let spare_bits = u64::BITS - precision;
    let mut zeros_left = dividend_scale - scale;
    loop {
        let step = zeros_left.min(spare_bits);
        remainder = (remainder << step).checked_rem(modulus).unwrap_or(0);
        zeros_left -= step;
        if remainder == 0 {
            return 0;
        }
        if zeros_left == 0 {
            break;
        }
    }

    // Normalise as far as the exponent allows. The leading bit of a normal result adds the 1 that `split` took off.
    let shift = (remainder.leading_zeros() - spare_bits).min(scale);
    (u64::from(scale - shift) << (precision - 1)) + (remainder << shift)
}

/// A magnitude as its integer significand, and the power of two by which its unit exceeds a subnormal's.
#[inline(always)]
fn split(magnitude: u64, precision: u32) -> (u64, u32) {
    let scale = (magnitude >> (precision - 1)).saturating_sub(1);
    (magnitude - (scale << (precision - 1)), scale as u32)
}
