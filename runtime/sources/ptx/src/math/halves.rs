//! Conversions and operators for `F16` and `Bf16`, and their pairs.
//!
//! Where a target has no instruction, an operator goes through `f32`. That has over twice the bits, so the result is the
//! same.

use core::array;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use crate::__private::form_or;
use crate::{Bf16, Bf16x2, F16, F16x2};

/// `f32`, [`F16`] or [`Bf16`]: a type to store numbers in, while computing in `f32`.
pub trait Convert: Copy {
    /// The nearest value, with ties to even.
    fn from_f32(value: f32) -> Self;

    /// Converts the number exactly.
    fn to_f32(self) -> f32;

    /// The nearest values. For the half types this is faster than one at a time, since an instruction rounds two.
    #[inline(always)]
    fn from_f32_array<const N: usize>(values: [f32; N]) -> [Self; N] {
        array::from_fn(|index| Self::from_f32(values[index]))
    }
}

impl Convert for f32 {
    #[inline(always)]
    fn from_f32(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn to_f32(self) -> f32 {
        self
    }
}

impl F16 {
    /// The nearest value, with ties to even.
    #[inline(always)]
    pub fn from_f32(value: f32) -> Self {
        form_or!("cvt.rn.f16.f32", value; Self(software::round_to_f16(value)))
    }

    /// Converts the number exactly.
    #[inline(always)]
    pub fn to_f32(self) -> f32 {
        form_or!("cvt.f32.f16", self; software::widen_f16(self.0))
    }
}

impl Bf16 {
    /// The nearest value, with ties to even.
    #[inline(always)]
    pub fn from_f32(value: f32) -> Self {
        form_or!("cvt.rn.bf16.f32", value; Self(software::round_to_bf16(value)))
    }

    /// Converts the number exactly.
    #[inline(always)]
    pub fn to_f32(self) -> f32 {
        f32::from_bits(u32::from(self.0) << 16)
    }
}

macro_rules! conversions {
    ($half:ident, $pair:ident, $round_pair:tt) => {
        impl Convert for $half {
            #[inline(always)]
            fn from_f32(value: f32) -> Self {
                Self::from_f32(value)
            }

            #[inline(always)]
            fn to_f32(self) -> f32 {
                self.to_f32()
            }

            #[inline(always)]
            fn from_f32_array<const N: usize>(values: [f32; N]) -> [Self; N] {
                array::from_fn(|index| {
                    let (low, high) = (index & !1, (index | 1).min(N - 1));
                    <[Self; 2]>::from($pair::from_f32([values[low], values[high]]))[index % 2]
                })
            }
        }

        impl From<$half> for f32 {
            #[inline(always)]
            fn from(value: $half) -> Self {
                value.to_f32()
            }
        }

        impl $pair {
            /// The nearest values, with ties to even. The first gets the low bits.
            #[inline(always)]
            pub fn from_f32([low, high]: [f32; 2]) -> Self {
                form_or!($round_pair, high, low; [$half::from_f32(low), $half::from_f32(high)].into())
            }

            /// Converts both numbers exactly. The first is from the low bits.
            #[inline(always)]
            pub fn to_f32(self) -> [f32; 2] {
                let [low, high]: [$half; 2] = self.into();
                [low.to_f32(), high.to_f32()]
            }
        }
    };
}
conversions!(F16, F16x2, "cvt.rn.f16x2.f32");
conversions!(Bf16, Bf16x2, "cvt.rn.bf16x2.f32");

/// An operator in `f32`, for one value or for a pair.
macro_rules! widened {
    (one $a:ident $sign:tt $b:ident) => {
        Self::from_f32($a.to_f32() $sign $b.to_f32())
    };
    (pair $a:ident $sign:tt $b:ident) => {{
        let (a, b) = ($a.to_f32(), $b.to_f32());
        Self::from_f32([a[0] $sign b[0], a[1] $sign b[1]])
    }};
}

macro_rules! operators {
    ($type:ident $lanes:ident $sign_bits:literal: $add:tt $sub:tt $mul:tt) => {
        operators!($type Add add AddAssign add_assign |a, b| form_or!($add, a, b; widened!($lanes a + b)));
        operators!($type Sub sub SubAssign sub_assign |a, b| form_or!($sub, a, b; widened!($lanes a - b)));
        operators!($type Mul mul MulAssign mul_assign |a, b| form_or!($mul, a, b; widened!($lanes a * b)));
        operators!($type Div div DivAssign div_assign |a, b| widened!($lanes a / b));

        impl Neg for $type {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self(self.0 ^ $sign_bits)
            }
        }
    };
    ($type:ident $trait:ident $method:ident $assign_trait:ident $assign:ident |$a:ident, $b:ident| $result:expr) => {
        impl $trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $result
            }
        }

        impl $assign_trait for $type {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = $trait::$method(*self, other);
            }
        }
    };
}
operators!(F16 one 0x8000: "add.rn.f16" "sub.rn.f16" "mul.rn.f16");
operators!(Bf16 one 0x8000: "add.rn.bf16" "sub.rn.bf16" "mul.rn.bf16");
operators!(F16x2 pair 0x8000_8000: "add.rn.f16x2" "sub.rn.f16x2" "mul.rn.f16x2");
operators!(Bf16x2 pair 0x8000_8000: "add.rn.bf16x2" "sub.rn.bf16x2" "mul.rn.bf16x2");

/// Conversions for the host, and for targets without the conversions.
#[allow(dead_code, reason = "most targets have the instructions")]
mod software {
    /// What PTX gives for any NaN.
    const NAN: u16 = 0x7fff;
    const F16_INFINITY: u16 = 0x7c00;
    /// 2^112: the difference of the biases of the two exponents.
    const F16_RESCALE: f32 = f32::from_bits((127 + 112) << 23);

    /// Drops the lowest bits, rounding ties to even.
    #[inline(always)]
    fn round_off(bits: u32, count: u32) -> u32 {
        (bits + (1 << (count - 1)) - 1 + (bits >> count & 1)) >> count
    }

    #[inline(always)]
    pub fn round_to_bf16(value: f32) -> u16 {
        if value.is_nan() {
            return NAN;
        }
        round_off(value.to_bits(), 16) as u16
    }

    pub fn round_to_f16(value: f32) -> u16 {
        const LEAST_NORMAL: f32 = f32::MIN_POSITIVE * F16_RESCALE;
        if value.is_nan() {
            return NAN;
        }
        let magnitude = if value.abs() < LEAST_NORMAL {
            // From 0.5 on, the step of an `f32` is that of a subnormal `f16`.
            (value.abs() + 0.5).to_bits() - 0.5f32.to_bits()
        } else {
            round_off((value.abs() / F16_RESCALE).to_bits(), 13).min(F16_INFINITY.into())
        };
        (value.to_bits() >> 16 & 0x8000 | magnitude) as u16
    }

    pub fn widen_f16(bits: u16) -> f32 {
        let shifted = u32::from(bits & 0x8000) << 16 | u32::from(bits & 0x7fff) << 13;
        if bits & F16_INFINITY == F16_INFINITY {
            f32::from_bits(shifted | f32::INFINITY.to_bits())
        } else {
            f32::from_bits(shifted) * F16_RESCALE
        }
    }
}
