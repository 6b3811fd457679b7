//! A matrix's elements as a tensor core sees them: each has an exact value, and an exponent by which it is aligned.

use ptxgen_forms::number::{Format, Real, Type};

/// The exponent of a zero. It is so low that a product with a zero never decides an alignment.
const ZERO_EXPONENT: i16 = -10_000;

/// An f64 holds every element, and every product of two scaled elements, exactly.
pub struct Unpacked {
    pub values: Vec<f64>,
    pub exponents: Vec<i16>,
}

impl Unpacked {
    /// Reads elements. A subnormal is not normalised, so it has the least exponent of `held_as`.
    pub fn new(words: &[u64], element: Type, held_as: Type) -> Self {
        // A loop for one known format is several times as fast as the general loop.
        let values: Vec<f64> = match element.format() {
            Some(Format::F16) => values_of(words, |bits| Format::F16.value(bits)),
            Some(Format::Bf16) => values_of(words, |bits| Format::Bf16.value(bits)),
            Some(Format::F32) => words
                .iter()
                .map(|&bits| f32::from_bits(bits as u32).into())
                .collect(),
            _ => values_of(words, |bits| element.value(bits)),
        };
        let least = held_as.format().map_or(0, Format::least_exponent) as i16;
        let exponent = |&value: &f64| {
            if value == 0.0 {
                ZERO_EXPONENT
            } else if value.is_finite() {
                ((value.abs().to_bits() >> 52) as i16 - 1023).max(least)
            } else {
                least
            }
        };
        let exponents = values.iter().map(exponent).collect();
        Self { values, exponents }
    }

    /// Makes the elements fixed-point numbers, which have no exponent of their own.
    pub fn drop_exponents(&mut self) {
        for exponent in &mut self.exponents {
            if *exponent != ZERO_EXPONENT {
                *exponent = 0;
            }
        }
    }

    /// Multiplies each element by the scale whose index `scale_of` gives.
    pub fn scale(&mut self, scales: &Self, scale_of: impl Fn(usize) -> usize) {
        for (at, (value, exponent)) in self.values.iter_mut().zip(&mut self.exponents).enumerate() {
            let scale = scale_of(at);
            *value *= scales.values[scale];
            *exponent = (*exponent + scales.exponents[scale]).max(ZERO_EXPONENT);
        }
    }

    pub fn negate(&mut self) {
        for value in &mut self.values {
            *value = -*value;
        }
    }
}

#[inline(always)]
fn values_of(words: &[u64], read: impl Fn(u64) -> Real) -> Vec<f64> {
    words.iter().map(|&bits| value_of(read(bits))).collect()
}

/// The value of an element of at most 32 bits.
#[inline(always)]
fn value_of(element: Real) -> f64 {
    let magnitude = match element {
        Real::Finite(finite) => {
            f64::from(finite.significand as u32) * power_of_two(finite.exponent)
        }
        Real::Infinite { .. } => f64::INFINITY,
        Real::Nan => f64::NAN,
    };
    f64::from_bits(magnitude.to_bits() | u64::from(element.is_negative()) << 63)
}

/// Two to a power that a normal f64 can have.
#[inline(always)]
pub fn power_of_two(power: i32) -> f64 {
    f64::from_bits(((power + 1023) as u64) << 52)
}
