//! Arithmetic on numbers that are known.

/// A predicate is an unsigned integer of one bit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Integer {
    pub bits: u32,
    pub is_signed: bool,
}

impl Integer {
    pub const PREDICATE: Self = Self::new(1, false);
    pub const WORD: Self = Self::new(32, false);
    pub const WIDEST: Self = Self::new(64, false);

    pub const fn new(bits: u32, is_signed: bool) -> Self {
        Self { bits, is_signed }
    }

    pub fn signed(self) -> Self {
        Self::new(self.bits, self != Self::PREDICATE)
    }

    /// Extends the type's bits of a number to 64.
    #[inline]
    pub fn extend(self, number: i64) -> i64 {
        let spare = 64 - self.bits;
        match self.is_signed {
            true => number << spare >> spare,
            false => ((number as u64) << spare >> spare) as i64,
        }
    }

    #[inline]
    fn exact(self, number: i64) -> i128 {
        match self.is_signed {
            true => self.extend(number).into(),
            false => (self.extend(number) as u64).into(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Multiply,
    MultiplyHigh,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Least,
    Greatest,
    Equal,
    Less,
}

impl Operator {
    /// The result is extended as the type says. A division by zero gives zero.
    #[inline(always)]
    pub fn apply(self, integer: Integer, left: i64, right: i64) -> i64 {
        let (a, b) = (|| integer.exact(left), || integer.exact(right));
        let places = (right as u32).min(integer.bits);
        let result = match self {
            Self::Equal => return (a() == b()).into(),
            Self::Less => return (a() < b()).into(),
            Self::Add => left.wrapping_add(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left.unbounded_shl(places),
            Self::ShiftRight => (a() >> places) as i64,
            Self::MultiplyHigh => (a().wrapping_mul(b()) >> integer.bits) as i64,
            Self::Divide => a().checked_div(b()).unwrap_or(0) as i64,
            Self::Remainder => a().checked_rem(b()).unwrap_or(0) as i64,
            Self::Least => a().min(b()) as i64,
            Self::Greatest => a().max(b()) as i64,
        };
        integer.extend(result)
    }
}
