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

/// Declares a type that holds the bits of a PTX value.
macro_rules! value {
    ($(#[$attribute:meta])* $name:ident($bits:ident)) => {
        $(#[$attribute])*
        ///
        /// `==` compares the bits.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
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

            /// Its bits.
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
    fn the_first_lane_has_the_low_bits() {
        assert_eq!(F16x2::from([F16(0x3c00), F16(0x4000)]), F16x2(0x4000_3c00));
        assert_eq!(<[i8; 4]>::from(S8x4(0x8000_01ff)), [-1, 1, 0, -128]);
    }
}
