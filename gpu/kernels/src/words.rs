//! Moves a value of any operand type to and from a thread's row, a register to a word.

use ptx::*;

pub trait Words: Sized {
    const COUNT: usize = 1;

    unsafe fn get(at: *const u64) -> Self;

    unsafe fn put(self, at: *mut u64);
}

#[inline(always)]
pub unsafe fn get<T: Words>(row: *mut u64, index: usize) -> T {
    T::get(row.add(index))
}

#[inline(always)]
pub unsafe fn put<T: Words>(row: *mut u64, index: usize, value: T) {
    value.put(row.add(index));
}

/// Implements [`Words`] for types whose bytes are the low bytes of their words. The judge clears a row's results.
macro_rules! bytes {
    ($($type:ty),* $(,)?) => {$(
        impl Words for $type {
            const COUNT: usize = size_of::<Self>().div_ceil(8);

            #[inline(always)]
            unsafe fn get(at: *const u64) -> Self {
                if Self::COUNT == 1 { at.cast::<Self>().read() } else { core::mem::transmute_copy(&at.cast::<[u64; 2]>().read()) }
            }

            #[inline(always)]
            unsafe fn put(self, at: *mut u64) {
                if Self::COUNT == 1 { at.cast::<Self>().write(self) } else { at.cast::<[u64; 2]>().write(core::mem::transmute_copy(&self)) }
            }
        }
    )*};
}
#[allow(unused_imports, reason = "only a generated root uses it")]
pub(crate) use bytes;

bytes!(
    u8,
    u16,
    u32,
    u64,
    u128,
    i8,
    i16,
    i32,
    i64,
    f32,
    f64,
    *const u8,
    *mut u8
);
bytes!(Global, Shared, SharedCluster, Local, Const, Param, Tmem);

impl Words for bool {
    #[inline(always)]
    unsafe fn get(at: *const u64) -> Self {
        u32::get(at) != 0
    }

    #[inline(always)]
    unsafe fn put(self, at: *mut u64) {
        u32::from(self).put(at);
    }
}

impl<T: Words + Copy, const N: usize> Words for [T; N] {
    const COUNT: usize = N * T::COUNT;

    #[inline]
    unsafe fn get(at: *const u64) -> Self {
        core::array::from_fn(|index| T::get(at.add(index * T::COUNT)))
    }

    #[inline]
    unsafe fn put(self, at: *mut u64) {
        #[allow(clippy::needless_range_loop, reason = "it mirrors `get`")]
        for index in 0..N {
            self[index].put(at.add(index * T::COUNT));
        }
    }
}
