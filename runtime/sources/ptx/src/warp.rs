//! Shuffles of any `Copy` type, with one `shfl.sync` for every four bytes.
//!
//! ```ignore
//! let mut best: (f32, u32) = (score, index);
//! for distance in [16, 8, 4, 2, 1] {
//!     let other = unsafe { warp::shuffle_xor(best, distance, warp::ALL) };
//!     best = if other > best { other } else { best };
//! }
//! ```

#![allow(unused_imports, reason = "a build without shuffles has no bodies")]

use core::mem::MaybeUninit;

use crate::__private::requires;
use crate::bits::{place, word};

/// The `members` of a shuffle that the whole warp takes part in.
pub const ALL: u32 = u32::MAX;

macro_rules! shuffles {
    ($($(#[$doc:meta])* $name:ident($source:ident) = $spelling:tt up to $bound:literal;)*) => {$(
        $(#[$doc])*
        ///
        /// # Safety
        ///
        /// `members` has a bit for each lane that takes part. All of those that have not exited must make this same
        /// call. They must include this lane and the one that it reads.
        #[requires($spelling)]
        #[inline(always)]
        pub unsafe fn $name<T: Copy>(value: T, $source: u32, members: u32) -> T {
            let mut result = MaybeUninit::<T>::uninit();
            for index in 0..size_of::<T>().div_ceil(4) {
                // SAFETY: the caller's.
                let received = unsafe { crate::ptx!($spelling, word(&value, 4 * index), $source, $bound, members) };
                place(&mut result, 4 * index, received);
            }
            // SAFETY: it has all the bytes of one lane's `T`.
            unsafe { result.assume_init() }
        }
    )*};
}

shuffles! {
    /// The value of that lane, modulo 32.
    shuffle(lane) = "shfl.sync.idx.b32" up to 31;
    /// The value of the lane `distance` below this one, or this lane's own if there is none. `distance` is below 32.
    shuffle_up(distance) = "shfl.sync.up.b32" up to 0;
    /// The value of the lane `distance` above this one, or this lane's own if there is none. `distance` is below 32.
    shuffle_down(distance) = "shfl.sync.down.b32" up to 31;
    /// The value of the lane whose number differs from this one's in the bits of `flipped`.
    shuffle_xor(flipped) = "shfl.sync.bfly.b32" up to 31;
}
