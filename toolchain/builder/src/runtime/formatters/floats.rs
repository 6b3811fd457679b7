//! `f32` and `f64`.

use core::fmt::{Debug, Display, Formatter, LowerExp, Result, UpperExp, Write};

use super::decimal::Number;
use super::{Small, padding};

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    /// A number with no fraction has no point, as in `1`.
    Plain,
    /// Every number has a point, as in `1.0`, unless the precision is zero.
    Pointed,
    /// The exponent follows this letter.
    Scientific(u8),
}

/// A finite number, and which of its digits are written.
struct Numeral<const WORDS: usize> {
    number: Number<WORDS>,
    notation: Notation,
    /// The place of the first digit.
    first: i32,
    /// The place of the digit before the point.
    units: i32,
    last: i32,
    /// The place that rounding raises by one. The digits after it become zeros.
    raised: Option<i32>,
}

impl<const WORDS: usize> Numeral<WORDS> {
    /// `number` is the exact value if there is a precision, and else the shortest decimal.
    #[inline(never)]
    fn of(number: Number<WORDS>, notation: Notation, precision: Option<i32>) -> Self {
        let is_scientific = matches!(notation, Notation::Scientific(_));
        let mut first = number.first_place();
        let mut last = match (precision, notation) {
            (Some(precision), Notation::Scientific(_)) => first - precision,
            (Some(precision), _) => -precision,
            (None, Notation::Scientific(_)) => number.tens.into(),
            (None, Notation::Pointed) => number.tens.min(-1).into(),
            (None, Notation::Plain) => number.tens.min(0).into(),
        };
        let raised = number.place_rounded_up(last);
        if let Some(raised) = raised
            && raised > first
        {
            first = raised;
            last += i32::from(is_scientific);
        }
        let units = if is_scientific { first } else { 0 };
        Self {
            number,
            notation,
            first: first.max(units),
            units,
            last,
            raised,
        }
    }

    /// The length of the text after the sign.
    #[inline(always)]
    fn length(&self) -> u32 {
        let mut length = self.first - self.last + 1 + i32::from(self.last < self.units);
        if let Notation::Scientific(_) = self.notation {
            let magnitude = self.units.abs();
            length += 2
                + i32::from(self.units < 0)
                + i32::from(magnitude >= 10)
                + i32::from(magnitude >= 100);
        }
        length as u32
    }

    #[inline(always)]
    fn character(&self, place: i32) -> char {
        let digit = match self.raised {
            Some(raised) if place < raised => 0,
            raised => self.number.digit(place) + u8::from(raised == Some(place)),
        };
        char::from(b'0' + digit)
    }
}

/// The parts of this function are functions of their own, so that few frames are on the stack at once.
#[inline(always)]
fn write_finite<const WORDS: usize>(
    f: &mut Formatter<'_>,
    is_negative: bool,
    layout: &Numeral<WORDS>,
) -> Result {
    let after = padding::start(f, padding::sign(f, is_negative), layout.length())?;
    write_digits(f, layout)?;
    if let Notation::Scientific(letter) = layout.notation {
        write_exponent(f, letter, layout.units)?;
    }
    padding::finish(f, after)
}

#[inline(never)]
fn write_digits<const WORDS: usize>(f: &mut Formatter<'_>, layout: &Numeral<WORDS>) -> Result {
    for place in (layout.last..layout.first + 1).rev() {
        if place == layout.units - 1 {
            f.write_char('.')?;
        }
        let character = layout.character(place);
        f.write_char(character)?;
    }
    Ok(())
}

#[inline(never)]
fn write_exponent(f: &mut Formatter<'_>, letter: u8, exponent: i32) -> Result {
    f.write_char(char::from(letter))?;
    if exponent < 0 {
        f.write_char('-')?;
    }
    let (magnitude, digit) = (exponent.unsigned_abs(), |it: u32| {
        char::from(b'0' + (it % 10) as u8)
    });
    if magnitude >= 100 {
        f.write_char(digit(magnitude / 100))?;
    }
    if magnitude >= 10 {
        f.write_char(digit(magnitude / 10))?;
    }
    f.write_char(digit(magnitude))
}

#[inline(never)]
fn write_word(f: &mut Formatter<'_>, sign: Option<char>, word: &[u8; 3]) -> Result {
    let after = padding::start(f, sign, 3)?;
    for &letter in word {
        f.write_char(char::from(letter))?;
    }
    padding::finish(f, after)
}

macro_rules! float {
    ($type:ident) => {
        impl Small<$type> {
            #[inline(always)]
            fn write(&self, f: &mut Formatter<'_>, notation: Notation) -> Result {
                const FRACTION_BITS: u32 = $type::MANTISSA_DIGITS - 1;
                const LEAST_TWOS: i16 = $type::MIN_EXP as i16 - $type::MANTISSA_DIGITS as i16;
                // The longest number is the fraction of a subnormal's limit, which has two more bits.
                const WORDS: usize = ((2 - LEAST_TWOS) as usize).div_ceil(32);
                let (is_negative, bits) = (self.0.is_sign_negative(), u64::from(self.0.abs().to_bits()));
                if self.0.is_nan() {
                    return write_word(f, None, b"NaN");
                } else if self.0.is_infinite() {
                    return write_word(f, padding::sign(f, is_negative), b"inf");
                }
                let (exponent, fraction) = ((bits >> FRACTION_BITS) as i16, bits % (1 << FRACTION_BITS));
                let mut number = Number::<WORDS> {
                    mantissa: fraction | u64::from(exponent > 0) << FRACTION_BITS,
                    twos: LEAST_TWOS + exponent.max(1) - 1,
                    tens: 0,
                };
                if f.precision().is_none() && bits > 0 {
                    number = number.shortest(fraction == 0);
                }
                let precision = f.precision().map(|it| it as i32);
                write_finite(f, is_negative, &Numeral::of(number, notation, precision))
            }
        }

        impl Debug for Small<$type> {
            #[inline(never)]
            fn fmt(&self, f: &mut Formatter<'_>) -> Result {
                let is_moderate = self.0 == 0.0 || (1e-4..1e16).contains(&self.0.abs());
                let is_pointed = is_moderate || f.precision().is_some();
                self.write(f, if is_pointed { Notation::Pointed } else { Notation::Scientific(b'e') })
            }
        }

        float!(Display for $type: Notation::Plain);
        float!(LowerExp for $type: Notation::Scientific(b'e'));
        float!(UpperExp for $type: Notation::Scientific(b'E'));
    };
    ($trait:ident for $type:ident: $notation:expr) => {
        impl $trait for Small<$type> {
            #[inline(never)]
            fn fmt(&self, f: &mut Formatter<'_>) -> Result {
                self.write(f, $notation)
            }
        }
    };
}
float!(f32);
float!(f64);
