//! `sin` and `cos`.

use core::f32::consts::FRAC_2_PI;
use core::f64::consts::FRAC_PI_2;

use super::constants::{COS, QUARTER_TURN, QUARTER_TURNS_PER_RADIAN, SIN};
use super::instructions::{ROUNDER, abs, fma, polynomial, select};

/// Up to here, the three parts of `QUARTER_TURN` are precise enough.
const LARGE: f32 = 131_072.0;

/// Some quarter turns, and at most about an eighth of a turn more or less.
struct Angle {
    /// Only the two lowest bits of this count matter.
    quarter_turns: u32,
    radians: f32,
}

#[inline(always)]
pub fn sin(x: f32) -> f32 {
    Angle::new(x).sine()
}

#[inline(always)]
pub fn cos(x: f32) -> f32 {
    let mut angle = Angle::new(x);
    angle.quarter_turns = angle.quarter_turns.wrapping_add(1);
    angle.sine()
}

impl Angle {
    #[inline(always)]
    fn new(x: f32) -> Self {
        if abs(x) >= LARGE {
            return Self::of_large(x);
        }
        let rounded = fma(x, FRAC_2_PI, ROUNDER);
        let count = rounded - ROUNDER;
        let mut radians = fma(count, -QUARTER_TURN[0], x);
        radians = fma(count, -QUARTER_TURN[1], radians);
        radians = fma(count, -QUARTER_TURN[2], radians);
        Self {
            quarter_turns: rounded.to_bits(),
            radians,
        }
    }

    /// Multiplies the significand by the 96 bits of 2/π that matter at its exponent. Those before give whole turns.
    #[inline(always)]
    fn of_large(x: f32) -> Self {
        static DIGITS: [u32; 8] = QUARTER_TURNS_PER_RADIAN;
        let significand = u64::from(x.to_bits() & 0x7f_ffff | 0x80_0000);
        // The significand's unit is 2^(exponent - 150), and the product is to have 2 bits before the point.
        let first_bit = (x.to_bits() >> 23 & 0xff).max(120) - 120;
        let product = |word: usize| {
            let word = first_bit as usize / 32 + word;
            let pair = u64::from(DIGITS[word]) << 32 | u64::from(DIGITS[word + 1]);
            significand * (pair << (first_bit % 32) >> 32)
        };
        let mut turn = (product(0) << 32).wrapping_add(product(1) + (product(2) >> 32));
        if x < 0.0 {
            turn = turn.wrapping_neg();
        }
        let rest = (turn << 2) as i64 as f64 * (FRAC_PI_2 / (1u128 << 64) as f64);
        Self {
            quarter_turns: (turn.wrapping_add(1 << 61) >> 62) as u32,
            radians: select(x.is_finite(), rest as f32, f32::NAN),
        }
    }

    #[inline(always)]
    fn sine(self) -> f32 {
        let x = self.radians;
        let square = x * x;
        // Adding zero to the cube makes the sine of -0 come out as -0.
        let sine = fma(polynomial(square, SIN), fma(square, x, 0.0), x);
        let cosine = fma(polynomial(square, COS), square, 1.0);
        let value = select(self.quarter_turns & 1 == 0, sine, cosine);
        f32::from_bits(value.to_bits() ^ (self.quarter_turns << 30 & 1 << 31))
    }
}
