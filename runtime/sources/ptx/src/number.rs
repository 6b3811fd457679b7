//! The types that have a sum, a minimum and a maximum over threads.

use crate::__private::{form_or, if_available};
use crate::{Bf16, F16};

/// A reduction that `redux.sync` has for some types and targets.
#[derive(Clone, Copy)]
pub enum Reduction {
    Sum,
    Min,
    Max,
}

/// An integer or a float, for `sum`, `min` and `max` in [`warp`](crate::warp) and [`block`](crate::block).
///
/// Generic code can use the methods on each thread's own values. Their names differ from those of `Add` and `Ord`, so
/// that no call is ambiguous.
pub trait Number: Copy {
    /// The sum of no values.
    const ZERO: Self;

    /// The sum. Integers wrap.
    fn plus(self, other: Self) -> Self;

    /// The lesser number. A NaN is ignored, unless both are NaNs.
    fn lesser(self, other: Self) -> Self;

    /// The greater number. A NaN is ignored, unless both are NaNs.
    fn greater(self, other: Self) -> Self;

    /// Reduces the values of a warp in one instruction, if the build has one. All 32 lanes must make the call.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn redux(self, _: Reduction) -> Option<Self> {
        None
    }
}

/// `redux.sync` of a value that is widened to the instruction's type, or `None` if the build lacks the form.
macro_rules! redux {
    ($spelling:tt, $value:ident as $wide:ty) => {
        if_available!($spelling {
            // SAFETY: the caller's.
            Some(unsafe { crate::ptx!($spelling, <$wide>::from($value), u32::MAX) } as Self)
        } {
            None
        })
    };
}

macro_rules! integers {
    ($($type:ty),*; $redux:tt) => {$(integers!(@one $type, $redux);)*};
    (@one $type:ty, [$($wide:ty: $sum:tt $min:tt $max:tt)?]) => {
        impl Number for $type {
            const ZERO: Self = 0;

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn lesser(self, other: Self) -> Self {
                self.min(other)
            }

            #[inline(always)]
            fn greater(self, other: Self) -> Self {
                self.max(other)
            }

            $(
                #[inline(always)]
                unsafe fn redux(self, reduction: Reduction) -> Option<Self> {
                    match reduction {
                        Reduction::Sum => redux!($sum, self as $wide),
                        Reduction::Min => redux!($min, self as $wide),
                        Reduction::Max => redux!($max, self as $wide),
                    }
                }
            )?
        }
    };
}
integers!(u8, u16, u32; [u32: "redux.sync.add.u32" "redux.sync.min.u32" "redux.sync.max.u32"]);
integers!(i8, i16, i32; [i32: "redux.sync.add.s32" "redux.sync.min.s32" "redux.sync.max.s32"]);
integers!(u64, i64, u128, i128, usize, isize; []);

macro_rules! float {
    ($type:ty, $zero:expr, |$a:ident, $b:ident| $lesser:expr, $greater:expr; $($redux:item)?) => {
        impl Number for $type {
            const ZERO: Self = $zero;

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }

            #[inline(always)]
            fn lesser(self, other: Self) -> Self {
                let ($a, $b) = (self, other);
                $lesser
            }

            #[inline(always)]
            fn greater(self, other: Self) -> Self {
                let ($a, $b) = (self, other);
                $greater
            }

            $($redux)?
        }
    };
}
float! {
    f32, 0.0, |a, b| a.min(b), a.max(b);

    #[inline(always)]
    unsafe fn redux(self, reduction: Reduction) -> Option<Self> {
        match reduction {
            Reduction::Sum => None,
            Reduction::Min => redux!("redux.sync.min.f32", self as f32),
            Reduction::Max => redux!("redux.sync.max.f32", self as f32),
        }
    }
}
float!(f64, 0.0, |a, b| a.min(b), a.max(b););

macro_rules! halves {
    ($($type:ident: $min:tt $max:tt),*) => {$(
        float! {
            $type, $type(0), |a, b|
            form_or!($min, a, b; Self::from_f32(a.to_f32().min(b.to_f32()))),
            form_or!($max, a, b; Self::from_f32(a.to_f32().max(b.to_f32())));
        }
    )*};
}
halves!(F16: "min.f16" "max.f16", Bf16: "min.bf16" "max.bf16");
