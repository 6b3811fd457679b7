//! A number as a user gives it, and its bits in one of PTX's types.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use ptxgen_forms::number::{Element, Format, Rounding, Type};

use super::decimal::Decimal;
use crate::words::quoted;

#[derive(Debug, Clone, PartialEq)]
pub enum Number {
    /// Raw bits, which are not converted.
    Bits(u128),
    /// The bits of a float, as in PTX's `0f3f800000`. A type of the same width gets them unchanged.
    FloatBits(Format, u64),
    Integer(i128),
    Float(f64),
    Decimal(Decimal),
}

impl FromStr for Number {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(&text.trim().to_ascii_lowercase()).with_context(|| {
            format!(
                "`{}` is not a number; write one such as 12, -1.5e-3, inf, nan, true, 0x3c00 or 0f3f800000",
                quoted(text)
            )
        })
    }
}

impl Number {
    /// The number that has these bits in a type with one lane.
    pub fn of_bits(stored: Type, bits: u128) -> Self {
        match stored.element {
            Element::Bits => Self::Bits(bits),
            Element::Float(format) => Self::FloatBits(format, bits as u64),
            _ => Self::Integer(stored.integer().value(bits as u64)),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let bits = |digits: &str, radix: u32| {
            if digits.contains('+') {
                return None;
            }
            u128::from_str_radix(&digits.replace('_', ""), radix).ok()
        };
        let float_bits = |digits: &str, format: Format| {
            if digits.len() * 4 != format.bits() as usize {
                return None;
            }
            Some(Self::FloatBits(format, bits(digits, 16)? as u64))
        };
        match text.split_at_checked(2) {
            Some(("0x", digits)) => bits(digits, 16).map(Self::Bits),
            Some(("0b", digits)) => bits(digits, 2).map(Self::Bits),
            Some(("0f", digits)) => float_bits(digits, Format::F32),
            Some(("0d", digits)) => float_bits(digits, Format::F64),
            _ if text == "true" => Some(Self::Integer(1)),
            _ if text == "false" => Some(Self::Integer(0)),
            // Rust reads the names of infinity and NaN.
            _ => Decimal::parse(text)
                .map(Self::Decimal)
                .or_else(|| text.parse().ok().map(Self::Float)),
        }
    }

    /// Whether the number gives bits, and so can fill several lanes.
    pub(crate) fn is_raw(&self) -> bool {
        matches!(self, Self::Bits(_))
    }

    /// Whether the number was given as a float, as `2.0` and `inf` are and `2` is not.
    pub(crate) fn is_written_as_float(&self) -> bool {
        match self {
            Self::Bits(_) | Self::Integer(_) => false,
            Self::FloatBits(..) | Self::Float(_) => true,
            Self::Decimal(decimal) => decimal.to_string().contains(['.', 'e']),
        }
    }

    /// The bits of the number as one lane of a type. A float is rounded to the nearest value, with ties to even.
    pub(crate) fn lane_of(&self, value_type: Type) -> Result<u128> {
        let lane = Type {
            lanes: 1,
            ..value_type
        };
        let bits = match (self, lane.element) {
            (&Self::Bits(bits), _) => return self.raw(bits, lane.bits()),
            (&Self::FloatBits(format, bits), Element::Bits) if format.bits() == lane.bits() => {
                Ok(bits.into())
            }
            (&Self::FloatBits(format, bits), Element::Float(wanted)) if format == wanted => {
                Ok(bits.into())
            }
            (_, Element::Float(format)) => self.as_float(format).map(u128::from),
            (_, Element::S2f6) => self.as_s2f6(lane),
            _ => self.as_integer(lane),
        };
        bits.with_context(|| format!("{} does not fit {lane}", quoted(&self.to_string())))
    }

    /// Checks that raw bits have at most `width` of them.
    pub(super) fn raw(&self, bits: u128, width: u32) -> Result<u128> {
        let needed = u128::BITS - bits.leading_zeros();
        ensure!(
            needed <= width,
            "{self} does not fit: it has {needed} bits, and there is room for {width}"
        );
        Ok(bits)
    }

    /// The nearest f64.
    pub(crate) fn to_f64(&self) -> f64 {
        match self {
            Self::Bits(bits) => *bits as f64,
            Self::FloatBits(format, bits) => format.to_f64(*bits),
            Self::Integer(integer) => *integer as f64,
            Self::Float(float) => *float,
            Self::Decimal(decimal) => decimal.nearest(),
        }
    }

    /// An f64 that `round` treats as it would treat the exact number.
    fn stand_in<T: PartialEq>(&self, round: impl Fn(f64) -> T) -> f64 {
        match self {
            Self::Decimal(decimal) => decimal.stand_in(round),
            Self::Integer(integer) if integer.unsigned_abs() > 1 << f64::MANTISSA_DIGITS => {
                Decimal::parse(&integer.to_string()).map_or(self.to_f64(), |it| it.stand_in(round))
            }
            _ => self.to_f64(),
        }
    }

    fn as_float(&self, format: Format) -> Result<u64> {
        let given = self.to_f64();
        // The usual case is the processor's own conversion, which is far quicker.
        let is_exact = !matches!(self, Self::Decimal(_) | Self::Integer(_));
        if format == Format::F32 && is_exact && (given as f32).is_finite() {
            return Ok((given as f32).to_bits().into());
        }
        let sign = u64::from(given.is_sign_negative()) * format.sign_bit();
        if given.is_nan() {
            // This is the NaN of C and NumPy, which has no payload.
            let quiet = |infinity: u64| infinity | (format.smallest_normal() >> 1);
            let nan = format.infinity().map_or(format.nan(), quiet);
            ensure!(format.is_nan(nan), "the type has no NaN");
            return Ok(nan | sign);
        }
        if given.is_infinite() && !matches!(self, Self::Decimal(_)) {
            return Ok(format.infinity().context("the type has no infinity")? | sign);
        }
        ensure!(
            given >= 0.0 || format.sign_bit() != 0,
            "the type has no sign"
        );
        ensure!(
            given != 0.0 || format.to_f64(0) == 0.0,
            "the type has no zero"
        );

        let largest = format.to_f64(format.largest());
        // Half the value is in range, so its rounding shows whether the value overflows.
        let round = |value: f64| {
            let overflows = 2.0 * format.to_f64(saturated(format, value.abs() / 2.0)) > largest;
            (!overflows && value.is_finite()).then(|| saturated(format, value))
        };
        let value = match format {
            Format::F64 => given,
            _ => self.stand_in(round),
        };
        round(value).with_context(|| format!("the largest value is {largest:?}"))
    }

    fn as_s2f6(&self, lane: Type) -> Result<u128> {
        let steps = f64::from(1 << Type::S2F6_FRACTION_BITS);
        let round = |value: f64| (value * steps).round_ties_even();
        let rounded = round(self.stand_in(round));
        let (least, greatest) = (f64::from(i8::MIN), f64::from(i8::MAX));
        ensure!(
            (least..=greatest).contains(&rounded),
            "the range is {} to {}",
            least / steps,
            greatest / steps
        );
        Ok((rounded as i64 as u64 & lane.lane_mask()).into())
    }

    fn as_integer(&self, lane: Type) -> Result<u128> {
        let given = self.to_f64();
        let magnitude = match self {
            Self::Integer(integer) => Some(integer.unsigned_abs()),
            Self::Decimal(decimal) if decimal.is_whole() => decimal.whole_magnitude(),
            Self::Float(_) | Self::FloatBits(..) if given.fract() == 0.0 => {
                (given.abs() < u128::MAX as f64).then_some(given.abs() as u128)
            }
            _ if lane.element == Element::Bits => {
                bail!("it is not a whole number; give a float by its bits, as in 0f3fc00000")
            }
            _ => bail!("it is not a whole number"),
        };
        let all_ones = u128::MAX >> (u128::BITS - lane.bits());
        let (most_below_zero, greatest) = match lane.element {
            Element::Signed => (all_ones / 2 + 1, all_ones / 2),
            Element::Bits => (all_ones / 2 + 1, all_ones),
            _ => (0, all_ones),
        };
        match magnitude {
            Some(magnitude) if given >= 0.0 && magnitude <= greatest => Ok(magnitude),
            Some(magnitude) if given < 0.0 && magnitude <= most_below_zero => {
                Ok(magnitude.wrapping_neg() & all_ones)
            }
            _ if most_below_zero == 0 => bail!("the range is 0 to {greatest}"),
            _ => bail!("the range is -{most_below_zero} to {greatest}"),
        }
    }
}

fn saturated(format: Format, value: f64) -> u64 {
    format.round_saturating(Format::F64.value(value.to_bits()), Rounding::NearestEven)
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bits(bits) => write!(f, "{bits:#x}"),
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Decimal(decimal) => write!(f, "{decimal}"),
            Self::FloatBits(..) | Self::Float(_) => write!(f, "{:?}", self.to_f64()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bits(text: &str, type_name: &str) -> Option<u128> {
        let number: Number = text.parse().ok()?;
        number.lane_of(Type::named(type_name).unwrap()).ok()
    }

    #[test]
    fn a_decimal_near_a_tie_is_rounded_as_rust_rounds_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let below = f32::from_bits(random.u32(..0x7f7f_ffff));
            let tie = (f64::from(below) + f64::from(below.next_up())) / 2.0;
            let exact = format!("{tie:.150}");
            let just_above = format!("{exact}1");
            for text in [
                exact,
                just_above,
                format!("-{tie:.20e}"),
                format!("{tie:e}"),
            ] {
                let expected = text.parse::<f32>().unwrap().to_bits();
                assert_eq!(bits(&text, "f32"), Some(expected.into()), "{text}");
            }
        }
    }

    #[test]
    fn a_value_that_fits_gets_its_bits() {
        for (text, type_name, expected) in [
            ("-0", "f32", 0x8000_0000),
            ("-inf", "f16", 0xfc00),
            ("NaN", "f32", 0x7fc0_0000),
            ("nan", "f64", 0x7ff8 << 48),
            ("nan", "e4m3", 0x7f),
            ("464", "e4m3", 0x7e),
            ("6.9", "e2m1", 7),
            ("65519.99999999999999999", "f16", 0x7bff),
            ("1.00048828125000000000001", "f16", 0x3c01),
            ("1.7976931348623157e308", "f64", 0x7fef_ffff_ffff_ffff),
            ("1e-99999999999999999999999", "f32", 0),
            ("0f7FC00001", "f32", 0x7fc0_0001),
            ("0f3f800000", "b32", 0x3f80_0000),
            ("0d3ff0000000000000", "f16", 0x3c00),
            ("-1", "b16", 0xffff),
            ("65535", "b16", 0xffff),
            ("-128", "s8", 0x80),
            ("1.5e3", "u32", 1500),
            ("18446744073709551615", "u64", u64::MAX.into()),
            ("-1", "b128", u128::MAX),
            ("0b1010", "u8", 10),
            ("0x00ff", "u8", 0xff),
            ("true", "pred", 1),
            ("-2", "s2f6", 0x80),
            ("0.5", "ue8m0", 126),
        ] {
            assert_eq!(bits(text, type_name), Some(expected), "{text} {type_name}");
        }
    }

    #[test]
    fn a_value_that_does_not_fit_is_refused() {
        for (text, type_name) in [
            ("464.00000000000000000001", "e4m3"),
            ("inf", "e4m3"),
            ("7", "e2m1"),
            ("nan", "e2m1"),
            ("65520", "f16"),
            ("1e39", "f32"),
            ("1e309", "f64"),
            ("0", "ue8m0"),
            ("-1", "ue8m0"),
            ("2", "s2f6"),
            ("-1", "u32"),
            ("128", "s8"),
            ("-32769", "b16"),
            ("1.0000000000000000000001", "s32"),
            ("1e99999999999", "u64"),
            ("inf", "s32"),
            ("0x100", "u8"),
            ("2", "pred"),
            ("0f3f80", "f32"),
            ("0x", "u32"),
            ("", "u32"),
        ] {
            assert_eq!(bits(text, type_name), None, "{text} {type_name}");
        }
    }
}
