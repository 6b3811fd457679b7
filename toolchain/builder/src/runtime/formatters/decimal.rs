//! The decimal digits of a float, worked out exactly and with no table.
//!
//! A digit's *place* is its power of ten, so the units have place 0 and the tenths place -1. Every digit is computed
//! afresh from the float. That is slow, but needs only one long number, and no buffer for the hundreds of digits that
//! a precision can ask for.

const BILLION: u32 = 1_000_000_000;
/// How many digits [`Number::digits_from`] gives. That is one more than any `f64` needs.
const DIGITS: i32 = 18;

/// The number `mantissa` × 2^`twos` × 10^`tens`. Without the tens it fits in so many words of 32 bits.
#[derive(Clone, Copy)]
pub struct Number<const WORDS: usize> {
    pub mantissa: u64,
    pub twos: i16,
    pub tens: i16,
}

/// Some digits of a number, as an integer.
#[derive(Clone, Copy)]
pub struct Digits {
    pub value: u64,
    /// Whether all the later digits are zeros.
    pub is_exact: bool,
}

impl<const WORDS: usize> Number<WORDS> {
    /// The 18 digits that end at `place`.
    #[inline(never)]
    pub fn digits_from(self, place: i32) -> Digits {
        let (place, twos) = (place - i32::from(self.tens), i32::from(self.twos));
        // A binary fraction has as many decimal places as binary ones.
        if place + DIGITS <= twos.min(0) {
            return Digits {
                value: 0,
                is_exact: true,
            };
        }
        // The number is in fixed point, from its lowest word.
        let mut words = [0u32; WORDS];
        let point = twos.min(0).unsigned_abs().div_ceil(32) as usize;
        let (mut length, shift) = (twos.max(0) as usize / 32, twos.rem_euclid(32));
        let mut shifted = u128::from(self.mantissa) << shift;
        for word in words.iter_mut().skip(length).take(3) {
            *word = shifted as u32;
            shifted >>= 32;
        }
        length = (length + 3).max(point).min(WORDS);
        let (fraction, whole) = words[..length].split_at_mut(point.min(length));

        let mut is_exact = true;
        for _ in 0..place / 9 {
            is_exact &= divide::<BILLION>(whole) == 0;
        }
        for _ in 0..place % 9 {
            is_exact &= divide::<10>(whole) == 0;
        }
        let mut value = divide::<BILLION>(whole);
        value += divide::<BILLION>(whole) * u64::from(BILLION);
        for _ in 0..-place / 9 {
            value = shift_in::<BILLION>(value, fraction);
        }
        for _ in 0..-place % 9 {
            value = shift_in::<10>(value, fraction);
        }
        is_exact &= fraction.iter().all(|&word| word == 0);
        Digits { value, is_exact }
    }

    pub fn digit(self, place: i32) -> u8 {
        (self.digits_from(place).value % 10) as u8
    }

    /// The place of the first digit, or 0 for zero.
    #[inline(always)]
    pub fn first_place(self) -> i32 {
        let Some(bit) = self.mantissa.checked_ilog2() else {
            return 0;
        };
        // The factor is the logarithm of 2, times 2^18. The estimate is right, or one too high.
        let bits = bit as i32 + 1 + i32::from(self.twos);
        let estimate = ((bits * 78913) >> 18) + i32::from(self.tens);
        estimate - i32::from(self.digits_from(estimate).value == 0)
    }

    /// The place that goes up by one when the number is rounded to end at `last`. A tie goes to the even digit.
    pub fn place_rounded_up(self, last: i32) -> Option<i32> {
        let Digits { value, is_exact } = self.digits_from(last - 1);
        let (is_odd, next) = (value / 10 % 2 == 1, value % 10);
        if next < 5 || (next == 5 && is_exact && !is_odd) {
            return None;
        }
        let mut place = last;
        while self.digit(place) == 9 {
            place += 1;
        }
        Some(place)
    }

    /// The decimal with the fewest digits that is read back as this float. Of several it is the nearest, and of two
    /// such the greater, as in `core`. The float below a power of two is nearer than the one above.
    #[inline(never)]
    pub fn shortest(self, is_power_of_two: bool) -> Self {
        let in_quarters = |mantissa| Self {
            mantissa,
            twos: self.twos - 2,
            tens: 0,
        };
        let upper_limit = in_quarters(4 * self.mantissa + 2);
        let lower_limit = in_quarters(4 * self.mantissa - 2 + u64::from(is_power_of_two));
        // A limit is a tie, and so is read back as the even float.
        let has_limits = self.mantissa.is_multiple_of(2);
        let mut place = upper_limit.first_place() - (DIGITS - 1);
        let (low, high) = (
            lower_limit.digits_from(place),
            upper_limit.digits_from(place),
        );
        let mut least = low.value + u64::from(!(low.is_exact && has_limits));
        let mut most = high.value - u64::from(high.is_exact && !has_limits);
        let (mut kept, mut next) = (self.digits_from(place).value, 0);
        while least.div_ceil(10) <= most / 10 {
            (least, most) = (least.div_ceil(10), most / 10);
            (kept, next) = (kept / 10, kept % 10);
            place += 1;
        }
        let rounds_up = kept < least || (kept < most && next >= 5);
        Self {
            mantissa: kept + u64::from(rounds_up),
            twos: 0,
            tens: place as i16,
        }
    }
}

/// Divides a long integer in place, and returns the remainder.
fn divide<const DIVISOR: u32>(words: &mut [u32]) -> u64 {
    let mut remainder = 0;
    for word in words.iter_mut().rev() {
        let dividend = remainder << 32 | u64::from(*word);
        *word = (dividend / u64::from(DIVISOR)) as u32;
        remainder = dividend % u64::from(DIVISOR);
    }
    remainder
}

/// Multiplies 18 digits and the fraction after them by a power of ten, and returns the last 18 digits before the point.
fn shift_in<const FACTOR: u32>(digits: u64, fraction: &mut [u32]) -> u64 {
    let (factor, mut carry) = (u64::from(FACTOR), 0);
    for word in fraction {
        let product = u64::from(*word) * factor + carry;
        (*word, carry) = (product as u32, product >> 32);
    }
    digits % (10u64.pow(DIGITS as u32) / factor) * factor + carry
}
