//! Reductions, scans and shuffles of any `Copy` type, over the lanes of a warp.
//!
//! ```ignore
//! let total = unsafe { warp::sum(count) };
//! let best = unsafe { warp::reduce((score, index), |a, b| if b.0 > a.0 { b } else { a }) };
//! let Scan { value: offset, total } = unsafe { warp::exclusive_sum(count) };
//! let of_eight_lanes = unsafe { warp::Group::<8>::max(score) };
//! ```
//!
//! A shuffle is one `shfl.sync` for every four bytes, and a reduction or a scan is about five shuffles. Where the target
//! has `redux.sync` for a type, [`sum`], [`min`] and [`max`] are that one instruction.

#![allow(
    dead_code,
    unused_imports,
    unused_macros,
    reason = "a build without shuffles has no bodies"
)]

use core::mem::MaybeUninit;

use crate::__private::requires;
use crate::bits::{place, through_words, word};
use crate::collective::{Prefixes, reductions_and_scans};
use crate::ptx;

/// The `members` of a shuffle that the whole warp takes part in.
pub const ALL: u32 = u32::MAX;

/// Shuffles each word of a value. The other arguments are the instruction's.
macro_rules! shuffle_words {
    ($spelling:tt, $value:ident, $source:expr, $bounds:expr, $members:expr) => {{
        let mut result = MaybeUninit::<T>::uninit();
        for index in 0..size_of::<T>().div_ceil(4) {
            // SAFETY: the caller's.
            let received = unsafe {
                ptx!(
                    $spelling,
                    word(&$value, 4 * index),
                    $source,
                    $bounds,
                    $members
                )
            };
            place(&mut result, 4 * index, received);
        }
        // SAFETY: it has all the bytes of one lane's `T`.
        unsafe { result.assume_init() }
    }};
}

/// Like `shuffle_words!`, with whether the source lane is within the bounds.
///
/// The instruction's own predicate is free. A comparison of lanes would keep a register until the kernel's last scan,
/// and an `Option` would cost LLVM a choice for its undefined value.
macro_rules! shuffle_words_within {
    ($spelling:tt, $value:ident, $source:expr, $bounds:expr, $members:expr) => {{
        let (mut result, mut is_within) = (MaybeUninit::<T>::uninit(), true);
        for index in 0..size_of::<T>().div_ceil(4) {
            let received;
            // SAFETY: the caller's.
            (received, is_within) =
                unsafe { ptx!($spelling, word(&$value, 4 * index), $source, $bounds, $members) };
            place(&mut result, 4 * index, received);
        }
        // SAFETY: it has all the bytes of one lane's `T`, which is this lane if the source is out of bounds.
        (unsafe { result.assume_init() }, is_within)
    }};
}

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
            shuffle_words!($spelling, value, $source, $bound, members)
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

reductions_and_scans!(
    Group::<32>(()),
    "All 32 lanes of the warp must make this same call. So the warp must be whole, and no lane may have exited."
);

/// Reductions and scans within each group of `LANES` neighbouring lanes, such as `Group::<8>::sum(value)`.
///
/// `LANES` is a power of two up to 32. The groups of a warp need not run together.
#[derive(Clone, Copy)]
pub struct Group<const LANES: u32>(pub(crate) ());

impl<const LANES: u32> Group<LANES> {
    reductions_and_scans!(
        Self(()),
        "All lanes of the group must make this same call. So the group must be whole, and no lane may have exited."
    );

    /// The bits of a lane's number that choose its group, where `shfl.sync` expects them.
    const SEGMENT: u32 = {
        assert!(
            LANES.is_power_of_two() && LANES <= 32,
            "a `warp::Group` has 1, 2, 4, 8, 16 or 32 lanes"
        );
        (32 - LANES) << 8
    };

    /// This lane's place in its group, and the group's lanes as a mask.
    #[requires("shfl.sync.idx.b32")]
    #[inline(always)]
    fn place_and_members(self) -> (u32, u32) {
        let lane = ptx!("%laneid");
        let first = lane & (Self::SEGMENT >> 8);
        (lane - first, ALL >> (32 - LANES) << first)
    }

    /// `in_one_instruction` gives the result for a whole warp, if it can.
    #[requires("shfl.sync.idx.b32")]
    #[inline(always)]
    pub(crate) unsafe fn reduction<T: Copy>(
        self,
        mut value: T,
        combine: &impl Fn(T, T) -> T,
        in_one_instruction: impl Fn(T) -> Option<T>,
    ) -> T {
        if LANES == 32
            && let Some(result) = in_one_instruction(value)
        {
            return result;
        }
        let (place, members) = self.place_and_members();
        for step in 0..LANES.ilog2() {
            let distance = 1 << step;
            let other: T = shuffle_words!("shfl.sync.bfly.b32", value, distance, 31, members);
            // Both lanes of a pair combine in one order. LLVM drops the choice if it sees that the order is irrelevant.
            let (earlier, later) = if place & distance == 0 {
                (value, other)
            } else {
                (other, value)
            };
            value = combine(earlier, later);
        }
        value
    }

    #[requires("shfl.sync.idx.b32")]
    #[inline(always)]
    unsafe fn prefixes<T: Copy>(self, value: T, combine: &impl Fn(T, T) -> T) -> Prefixes<T> {
        let (_, members) = self.place_and_members();
        // SAFETY: the caller's.
        let inclusive = unsafe { self.inclusive(value, combine) };
        // SAFETY: the caller's.
        let (exclusive, has_earlier) = unsafe { self.earlier(inclusive, 1) };
        let (last, bounds) = (LANES - 1, Self::SEGMENT | 31);
        Prefixes {
            inclusive,
            exclusive,
            has_earlier,
            total: shuffle_words!("shfl.sync.idx.b32", inclusive, last, bounds, members),
        }
    }

    /// Combines the values up to this lane's. It reads only earlier lanes, so it suits the last warp of any block.
    #[requires("shfl.sync.idx.b32")]
    #[inline(always)]
    pub(crate) unsafe fn inclusive<T: Copy>(self, mut value: T, combine: &impl Fn(T, T) -> T) -> T {
        for step in 0..LANES.ilog2() {
            value = through_words(value);
            // SAFETY: the caller's.
            if let (earlier, true) = unsafe { self.earlier(value, 1 << step) } {
                value = combine(earlier, value);
            }
        }
        value
    }

    /// The value of the lane `distance` before this one, and whether the group has that lane.
    #[requires("shfl.sync.idx.b32")]
    #[inline(always)]
    pub(crate) unsafe fn earlier<T: Copy>(self, value: T, distance: u32) -> (T, bool) {
        let (_, members) = self.place_and_members();
        shuffle_words_within!(
            "shfl.sync.up.b32 +pred",
            value,
            distance,
            Self::SEGMENT,
            members
        )
    }
}

/// Gives lane 0 the values of the lanes up to `last` combined. It reads no later lane, so the warp may end there.
#[requires("shfl.sync.idx.b32")]
#[inline(always)]
pub(crate) unsafe fn reduce_into_first_lane<T: Copy>(
    mut value: T,
    last: u32,
    combine: &impl Fn(T, T) -> T,
) -> T {
    for step in 0..5 {
        value = through_words(value);
        if let (later, true) =
            shuffle_words_within!("shfl.sync.down.b32 +pred", value, 1 << step, last, ALL)
        {
            value = combine(value, later);
        }
    }
    value
}
