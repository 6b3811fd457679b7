//! Reductions and scans of any `Copy` type, over the threads of a block.
//!
//! ```ignore
//! let largest = unsafe { block::max(score) };
//! let Scan { value: offset, total } = unsafe { block::Fixed::<256>::exclusive_sum(count) };
//! // Each thread has a step `x -> a * x + b` of a recurrence, and gets the steps up to its own.
//! let steps = unsafe { block::inclusive_scan((a, b), |(a, b), (c, d)| (a * c, b * c + d)) }.value;
//! ```
//!
//! The block may have any size and shape. Its threads are in the order of its warps: x counts fastest, then y, then z.
//! [`Fixed`] has the same functions for a constant size, in fewer instructions.
//!
//! Each call waits twice at barrier 0, so calls may follow each other or stand in a loop with nothing between them.
//! The functions declare their own shared memory, for up to 64 values of each type that a kernel uses them with.

#![allow(
    dead_code,
    unused_imports,
    reason = "a build without shuffles has no bodies"
)]

use crate::__private::requires;
use crate::collective::{Prefixes, reductions_and_scans};
use crate::warp::{self, Group};
use crate::{Shared, ptx, shared_array};

const WARP: Group<32> = Group(());

/// With up to this many warps, it is faster for every thread to combine their totals than for one warp to do so.
const FEW_WARPS: u32 = 8;

reductions_and_scans!(
    Block::as_launched(),
    "Every thread of the block must make this same call, so none may have exited."
);

/// Reductions and scans for a block of `THREADS` threads in any shape, such as `Fixed::<256>::sum(value)`.
///
/// Each function panics if the block has another number of threads.
pub struct Fixed<const THREADS: u32>(());

impl<const THREADS: u32> Fixed<THREADS> {
    reductions_and_scans!(
        Self::block(),
        "Every thread of the block must make this same call, so none may have exited."
    );

    #[requires("shfl.sync.idx.b32")]
    #[inline(always)]
    #[track_caller]
    fn block() -> Block {
        const {
            assert!(
                matches!(THREADS, 1..=1024),
                "a block has 1 to 1,024 threads"
            );
        }
        let block = Block::as_launched();
        if block.threads != THREADS {
            let (wanted, launched) = (THREADS, block.threads);
            panic!(
                "this is a `block::Fixed::<{wanted}>`, but the launch's block has {launched} threads"
            );
        }
        Block {
            threads: THREADS,
            is_fixed: true,
            ..block
        }
    }
}

#[derive(Clone, Copy)]
struct Block {
    threads: u32,
    /// This thread's place among them.
    thread: u32,
    /// Whether `threads` is a constant. If it is not, a faster way for some sizes would cost registers at every size.
    is_fixed: bool,
}

impl Block {
    #[requires("shfl.sync.idx.b32")]
    #[inline(always)]
    fn as_launched() -> Self {
        let (width, height) = (ptx!("%ntid.x"), ptx!("%ntid.y"));
        Self {
            threads: width * height * ptx!("%ntid.z"),
            thread: (ptx!("%tid.z") * height + ptx!("%tid.y")) * width + ptx!("%tid.x"),
            is_fixed: false,
        }
    }

    #[inline(always)]
    fn warp(self) -> u32 {
        self.thread / 32
    }

    #[inline(always)]
    fn last_warp(self) -> u32 {
        (self.threads - 1) / 32
    }

    /// The last lane of this thread's warp.
    #[inline(always)]
    fn last_lane(self) -> u32 {
        if self.is_fixed && self.threads.is_multiple_of(32) {
            return 31;
        }
        (self.threads - 1 - 32 * self.warp()).min(31)
    }

    #[inline(always)]
    fn has_few_warps(self) -> bool {
        self.is_fixed && self.last_warp() < FEW_WARPS
    }

    #[requires("shfl.sync.idx.b32")]
    #[inline(always)]
    unsafe fn reduction<T: Copy>(
        self,
        value: T,
        combine: &impl Fn(T, T) -> T,
        in_one_instruction: impl Fn(T) -> Option<T>,
    ) -> T {
        // SAFETY: a barrier lies between any two accesses to one value. The rest is the caller's.
        unsafe {
            let of_warp = if self.threads.is_multiple_of(32)
                && let Some(result) = in_one_instruction(value)
            {
                result
            } else {
                warp::reduce_into_first_lane(value, self.last_lane(), combine)
            };
            self.share_totals(of_warp, 0);
            if self.has_few_warps() {
                return self.combine_in_every_thread(combine).1;
            }
            if self.thread < 32 {
                let total =
                    warp::reduce_into_first_lane(self.total_for_lane(), self.last_warp(), combine);
                results().add(self.thread as usize).write(total);
            }
            ptx!("bar.sync", 0);
            results().read()
        }
    }

    #[requires("shfl.sync.idx.b32")]
    #[inline(always)]
    unsafe fn prefixes<T: Copy>(self, value: T, combine: &impl Fn(T, T) -> T) -> Prefixes<T> {
        // SAFETY: the caller's.
        unsafe {
            let in_warp = WARP.inclusive(value, combine);
            let (earlier_lanes, has_earlier_lanes) = WARP.earlier(in_warp, 1);
            self.share_totals(in_warp, self.last_lane());
            let (earlier_warps, total) = if self.has_few_warps() {
                self.combine_in_every_thread(combine)
            } else {
                self.scan_in_first_warp(combine)
            };
            let after_earlier_warps = |value| {
                if self.warp() > 0 {
                    combine(earlier_warps, value)
                } else {
                    value
                }
            };
            Prefixes {
                inclusive: after_earlier_warps(in_warp),
                exclusive: if has_earlier_lanes {
                    after_earlier_warps(earlier_lanes)
                } else {
                    earlier_warps
                },
                has_earlier: self.thread > 0,
                total,
            }
        }
    }

    /// Stores each warp's total, which that lane has, and waits for all warps.
    #[requires("shfl.sync.idx.b32")]
    #[inline(always)]
    unsafe fn share_totals<T: Copy>(self, total: T, lane: u32) {
        // SAFETY: an earlier call read the totals before its second barrier. The rest is the caller's.
        unsafe {
            if self.thread % 32 == lane {
                warp_totals().add(self.warp() as usize).write(total);
            }
            ptx!("bar.sync", 0);
        }
    }

    /// For a lane of the first warp, the total of the warp with its number. A spare lane gets the last total.
    #[requires("shfl.sync.idx.b32")]
    #[inline(always)]
    unsafe fn total_for_lane<T: Copy>(self) -> T {
        let warp = self.thread.min(self.last_warp());
        // SAFETY: the caller's.
        unsafe { warp_totals().add(warp as usize).read() }
    }

    /// Combines the totals of the earlier warps, and those of all warps. The first result means nothing in warp 0.
    #[requires("shfl.sync.idx.b32")]
    #[inline(always)]
    unsafe fn combine_in_every_thread<T: Copy>(self, combine: &impl Fn(T, T) -> T) -> (T, T) {
        // SAFETY: the caller's.
        unsafe {
            let mut total = warp_totals().read();
            let mut earlier = total;
            for warp in 1..self.last_warp() + 1 {
                if warp == self.warp() {
                    earlier = total;
                }
                total = combine(total, warp_totals().add(warp as usize).read());
            }
            ptx!("bar.sync", 0);
            (earlier, total)
        }
    }

    /// The results of `combine_in_every_thread`, for any number of warps.
    #[requires("shfl.sync.idx.b32")]
    #[inline(always)]
    unsafe fn scan_in_first_warp<T: Copy>(self, combine: &impl Fn(T, T) -> T) -> (T, T) {
        // SAFETY: an earlier call read its results before this call's first barrier. The rest is the caller's.
        unsafe {
            if self.thread < 32 {
                // A spare lane must not count the last total twice, since `combine` may panic on an overflow.
                let is_spare = self.thread > self.last_warp();
                let unless_spare = |earlier, later| {
                    if is_spare {
                        later
                    } else {
                        combine(earlier, later)
                    }
                };
                let prefix: T = WARP.inclusive(self.total_for_lane(), &unless_spare);
                results().add(self.thread as usize).write(prefix);
            }
            ptx!("bar.sync", 0);
            let up_to = |warp: u32| results().add(warp as usize).read();
            (
                up_to(self.warp().saturating_sub(1)),
                up_to(self.last_warp()),
            )
        }
    }
}

/// The total of each warp. The alignment lets ptxas read several at once.
#[inline(always)]
fn warp_totals<T>() -> Shared<T> {
    shared_array!([T; 32], align = 16).address()
}

/// What the first warp has made of the totals.
#[inline(always)]
fn results<T>() -> Shared<T> {
    shared_array!([T; 32]).address()
}
