//! What every generated program can use, on the host and on the GPU.

pub use core::cell::Cell;
pub use core::hint::black_box;
pub use core::sync::atomic::{Ordering::*, *};

pub(crate) use crate::platform::*;

/// Gives every NaN the same bits.
macro_rules! settled {
    ($float:ident, $value:expr) => {
        match $value {
            value if value.is_nan() => $float::NAN,
            value => value,
        }
    };
}
pub(crate) use settled;

/// The address of an element for each thread.
macro_rules! in_global_memory {
    ($element:ty) => {{
        use core::mem::MaybeUninit;
        static mut MEMORY: MaybeUninit<[$element; crate::THREADS]> = MaybeUninit::uninit();
        // The threads of the host's last launch may still be reading.
        barrier();
        (&raw mut MEMORY).cast::<$element>()
    }};
}
pub(crate) use in_global_memory;

#[repr(C, packed)]
pub struct Odd<T>(pub u8, pub T);

#[inline(always)]
pub fn zip<T: Copy, const N: usize>(mut a: [T; N], b: [T; N], f: impl Fn(T, T) -> T) -> [T; N] {
    for index in 0..N {
        a[index] = f(a[index], b[index]);
    }
    a
}

#[inline(never)]
pub fn apply<T, R>(value: T, function: &impl Fn(T) -> R) -> R {
    function(value)
}

#[inline(always)]
pub fn apply_dynamically<T, R>(value: T, function: &dyn Fn(T) -> R) -> R {
    black_box(function)(value)
}
