//! What the types for PTX values have in common, and their conversions.

use crate::types::*;

/// A type that `asm!` takes, or a wrapper around one.
///
/// # Safety
///
/// It must have the layout and the values of its primitive.
pub unsafe trait Transparent {
    type Primitive;
}

macro_rules! primitives {
    ($($primitive:ty),*) => {$(
        // SAFETY: it is its own primitive.
        unsafe impl Transparent for $primitive {
            type Primitive = Self;
        }
    )*};
}
primitives!(u16, i16, u32, i32, f32, u64, i64, f64);

/// How the bits of a type stand for floating-point numbers.
pub(crate) struct FloatLanes {
    pub count: u32,
    pub width: u32,
    /// The bits of a lane that lie below its sign.
    pub magnitude: u64,
    /// The greatest magnitude that is no NaN.
    pub greatest: u64,
}

impl FloatLanes {
    /// Whether each lane of one value is the same number as that of the other.
    #[inline(always)]
    pub fn are_equal(&self, a: u64, b: u64) -> bool {
        let signed = (self.magnitude << 1 | 1) & ((1 << self.width) - 1);
        (0..self.count).all(|lane| {
            let (a, b) = (a >> (lane * self.width), b >> (lane * self.width));
            let are_zeros = (a | b) & self.magnitude == 0;
            let is_number = a & self.magnitude <= self.greatest;
            are_zeros | (is_number & ((a ^ b) & signed == 0))
        })
    }
}

/// Declares a type that holds the bits of a PTX value.
macro_rules! value {
    ($(#[$attribute:meta])* $name:ident($bits:ident)) => {
        $crate::value::value! {
            @declare $(#[$attribute])*
            ///
            /// `==` compares the bits.
            #[derive(PartialEq, Eq)]
            $name($bits)
        }
    };
    ($(#[$attribute:meta])* $name:ident($bits:ident) as $lanes:expr) => {
        $crate::value::value! {
            @declare $(#[$attribute])*
            ///
            /// `==` compares the numbers in all lanes, as for `f32`: -0 equals 0, and a NaN equals nothing.
            $name($bits)
        }

        impl PartialEq for $name {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                $lanes.are_equal(self.0.into(), other.0.into())
            }
        }
    };
    (@declare $(#[$attribute:meta])* $name:ident($bits:ident)) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy, Default)]
        #[repr(transparent)]
        pub struct $name(pub $bits);

        // SAFETY: it is `repr(transparent)`, and takes any bits.
        unsafe impl $crate::value::Transparent for $name {
            type Primitive = $bits;
        }

        impl $name {
            /// The value with these bits.
            #[inline(always)]
            pub const fn from_bits(bits: $bits) -> Self {
                Self(bits)
            }

            /// Returns the value's bits.
            #[inline(always)]
            pub const fn to_bits(self) -> $bits {
                self.0
            }
        }
    };
}
pub(crate) use value;

/// Converts between two types of the same bits.
macro_rules! same_bits {
    ($($ours:ty = $theirs:ty),* $(,)?) => {$(
        impl From<$theirs> for $ours {
            #[inline(always)]
            fn from(value: $theirs) -> Self {
                // SAFETY: any bits are a value of either type.
                unsafe { core::mem::transmute::<$theirs, Self>(value) }
            }
        }

        impl From<$ours> for $theirs {
            #[inline(always)]
            fn from(value: $ours) -> Self {
                // SAFETY: any bits are a value of either type.
                unsafe { core::mem::transmute::<$ours, Self>(value) }
            }
        }
    )*};
}

// The first lane has the low bits, as in memory.
same_bits! {
    F16x2 = [F16; 2],
    Bf16x2 = [Bf16; 2],
    F32x2 = [f32; 2],
    U16x2 = [u16; 2],
    S16x2 = [i16; 2],
    U8x4 = [u8; 4],
    S8x4 = [i8; 4],
    E4m3x2 = [E4m3; 2],
    E4m3x4 = [E4m3; 4],
    E5m2x2 = [E5m2; 2],
    E5m2x4 = [E5m2; 4],
}

#[cfg(feature = "half")]
same_bits! {
    F16 = half::f16,
    Bf16 = half::bf16,
    F16x2 = [half::f16; 2],
    Bf16x2 = [half::bf16; 2],
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_types_compare_as_their_f32_values_do() {
        for a in 0..=u16::MAX {
            for b in [a, a ^ 0x8000, a.wrapping_add(1), 0] {
                assert_eq!(F16(a) == F16(b), F16(a).to_f32() == F16(b).to_f32());
                assert_eq!(Bf16(a) == Bf16(b), Bf16(a).to_f32() == Bf16(b).to_f32());
                let (left, right) = (
                    F16x2::from([F16(0), F16(a)]),
                    F16x2::from([F16(0x8000), F16(b)]),
                );
                assert_eq!(left == right, F16(a) == F16(b));
            }
        }
    }

    #[test]
    fn the_other_floats_have_two_equal_zeros_and_no_equal_nan() {
        assert_eq!(F32x2::from([0.0, 1.0]), F32x2::from([-0.0, 1.0]));
        assert_ne!(F32x2::from([1.0, f32::NAN]), F32x2::from([1.0, f32::NAN]));
        assert_eq!((E4m3x2(0x807e), E5m2(0x7c)), (E4m3x2(0x007e), E5m2(0x7c)));
        assert!(E4m3(0xff) != E4m3(0xff) && E5m2(0x7d) != E5m2(0x7d));
        assert!(E2m1x2(0x87) == E2m1x2(0x07) && E2m1x2(0x0f) != E2m1x2(0x07));
        assert!(Ue8m0x2(0x0100) != Ue8m0x2(0x0000) && Ue8m0(0x80) != Ue8m0(0));
        assert_ne!(U16x2(0x8000), U16x2(0));
    }

    #[test]
    fn the_first_lane_has_the_low_bits() {
        assert_eq!(F16x2::from([F16(0x3c00), F16(0x4000)]), F16x2(0x4000_3c00));
        assert_eq!(<[i8; 4]>::from(S8x4(0x8000_01ff)), [-1, 1, 0, -128]);
    }
}
