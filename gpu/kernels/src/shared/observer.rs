//! How a group hands over its results.

use core::cmp::Ordering;

/// An observer takes each word of a result, with the text of the expression that gave it.
pub trait Observer {
    fn word(&mut self, expression: &'static str, bits: u128);

    /// Memory that only this thread uses, for atomics to work on.
    fn cell(&mut self) -> *mut u128;
}

pub trait Observable {
    fn show(self, expression: &'static str, observer: &mut impl Observer);
}

macro_rules! observe {
    ($observer:ident: $($expression:expr),+ $(,)?) => {
        $(super::observer::Observable::show($expression, stringify!($expression), $observer);)+
    };
}
pub(super) use observe;

macro_rules! observable_by_cast {
    ($($type:ty),*) => {$(
        impl Observable for $type {
            #[inline(always)]
            fn show(self, expression: &'static str, observer: &mut impl Observer) {
                observer.word(expression, self as u128);
            }
        }
    )*};
}
observable_by_cast!(
    bool, char, Ordering, u8, i8, u16, i16, u32, i32, u64, i64, u128, i128, usize, isize
);

macro_rules! observable_float {
    ($($type:ident),*) => {$(
        impl Observable for $type {
            /// Rust leaves the sign and the payload of a computed NaN open, so all count as one.
            #[inline(always)]
            fn show(self, expression: &'static str, observer: &mut impl Observer) {
                if self.is_nan() { $type::NAN } else { self }.to_bits().show(expression, observer);
            }
        }
    )*};
}
observable_float!(f32, f64);

impl<T: Observable> Observable for Option<T> {
    #[inline(always)]
    fn show(self, expression: &'static str, observer: &mut impl Observer) {
        self.is_some().show(expression, observer);
        match self {
            Some(value) => value.show(expression, observer),
            None => observer.word(expression, 0),
        }
    }
}

impl<A: Observable, B: Observable> Observable for (A, B) {
    #[inline(always)]
    fn show(self, expression: &'static str, observer: &mut impl Observer) {
        self.0.show(expression, observer);
        self.1.show(expression, observer);
    }
}
