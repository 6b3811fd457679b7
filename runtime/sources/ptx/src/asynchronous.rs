//! Registers that an asynchronous form goes on writing. Only their wait gives the values back.
//!
//! The compiler believes that `asm!` has written its results when it ends. So each register passes through an empty
//! statement after the wait, which ties it there: no use of it can move above.

#![cfg_attr(not(target_arch = "nvptx64"), allow(unused_variables))]

use crate::__private::{device, requires};
use crate::F16x2;
use crate::value::Transparent;

/// The accumulators of `wgmma`: `N` registers of each thread, which cannot be read until [`wait`](Self::wait).
///
/// ```ignore
/// let mut sum = Accumulator::<f32, 128>::zeroed();
/// for step in 0..steps {
///     ptx::wgmma_fence_sync_aligned();
///     ptx::wgmma_mma_async_sync_aligned_m64n256k16_f32_bf16_bf16::<1, 1, 0, 0>(&mut sum, a(step), b(step), true);
///     ptx::wgmma_commit_group_sync_aligned();
///     ptx::wgmma_wait_group_sync_aligned::<1>(); // The step before is done, so its tiles can be refilled.
/// }
/// let sum: [f32; 128] = sum.wait::<0>();
/// ```
#[must_use = "only `wait` gives the values"]
pub struct Accumulator<T, const N: usize>([T; N]);

impl<T: Registers, const N: usize> Accumulator<T, N> {
    /// Starts from these values. They are written here, and so before the next `wgmma.fence`.
    #[inline(always)]
    pub fn new(mut values: [T; N]) -> Self {
        values.tie();
        Self(values)
    }

    /// Starts from zero, without the loop that would leave `[0.0; N]` in local memory.
    #[inline(always)]
    pub fn zeroed() -> Self {
        Self::new(const { [T::ZERO; N] })
    }

    /// Runs `wgmma.wait_group NEWER`, and gives the values.
    ///
    /// # Safety
    ///
    /// Every `wgmma` on these accumulators must be in a committed group, with at least `NEWER` groups committed after
    /// it. All threads of the warp must make this same call.
    #[requires("wgmma.wait_group.sync.aligned")]
    #[inline(always)]
    pub unsafe fn wait<const NEWER: u32>(mut self) -> [T; N] {
        // SAFETY: the caller's.
        unsafe { crate::ptx!("wgmma.wait_group.sync.aligned", NEWER) };
        self.0.tie();
        self.0
    }
}

/// The results of `tcgen05.ld`, which cannot be read until [`wait`](Self::wait).
///
/// [`and`](Self::and) lets several loads share one wait.
#[must_use = "only `wait` gives the values"]
pub struct Pending<T>(T);

impl<T: Registers> Pending<T> {
    /// Both results.
    #[inline(always)]
    pub fn and<U>(self, other: Pending<U>) -> Pending<(T, U)> {
        Pending((self.0, other.0))
    }

    /// Runs `tcgen05.wait::ld`, and gives the values.
    ///
    /// # Safety
    ///
    /// All threads of the warp must make this same call.
    #[requires("tcgen05.wait::ld.sync.aligned")]
    #[inline(always)]
    pub unsafe fn wait(mut self) -> T {
        // SAFETY: the caller's.
        unsafe { crate::ptx!("tcgen05.wait::ld.sync.aligned") };
        self.0.tie();
        self.0
    }
}

#[inline(always)]
pub fn pending<T>(results: T) -> Pending<T> {
    Pending(results)
}

/// The accumulators, as `asm!` takes them.
#[inline(always)]
pub fn registers<T: Transparent, const N: usize>(
    accumulator: &mut Accumulator<T, N>,
) -> &mut [T::Primitive; N] {
    // SAFETY: `T` has the layout and the values of its primitive.
    unsafe { &mut *(&raw mut accumulator.0 as *mut [T::Primitive; N]) }
}

/// What an asynchronous form can write: 32-bit values, and arrays and tuples of them.
pub trait Registers: Copy {
    #[doc(hidden)]
    const ZERO: Self;

    #[doc(hidden)]
    fn tie(&mut self);
}

macro_rules! register {
    ($($type:ty = $zero:expr),*) => {$(
        impl Registers for $type {
            const ZERO: Self = $zero;

            #[inline(always)]
            fn tie(&mut self) {
                // SAFETY: it is a comment.
                device! { unsafe { core::arch::asm!("/* tie {} */", inout(reg32) *self, options(nomem, nostack)) } }
            }
        }
    )*};
}
register!(u32 = 0, i32 = 0, f32 = 0.0);

impl Registers for F16x2 {
    const ZERO: Self = Self(0);

    #[inline(always)]
    fn tie(&mut self) {
        self.0.tie();
    }
}

impl<A: Registers, B: Registers> Registers for (A, B) {
    const ZERO: Self = (A::ZERO, B::ZERO);

    #[inline(always)]
    fn tie(&mut self) {
        self.0.tie();
        self.1.tie();
    }
}

impl<A: Registers, B: Registers, C: Registers> Registers for (A, B, C) {
    const ZERO: Self = (A::ZERO, B::ZERO, C::ZERO);

    #[inline(always)]
    fn tie(&mut self) {
        self.0.tie();
        self.1.tie();
        self.2.tie();
    }
}

impl<T: Registers, const N: usize> Registers for [T; N] {
    const ZERO: Self = [T::ZERO; N];

    // Written out, because a loop that LLVM does not unroll puts the array in local memory.
    #[inline(always)]
    fn tie(&mut self) {
        const {
            assert!(
                N <= 128,
                "no form writes more than 128 registers of one operand"
            )
        };
        macro_rules! tie {
            ($($row:literal)*) => { $(tie!($row: 0 1 2 3 4 5 6 7);)* };
            ($row:literal: $($column:literal)*) => {$(
                if 8 * $row + $column < N {
                    // SAFETY: the index was just checked.
                    unsafe { (*(&raw mut *self).cast::<T>().add(8 * $row + $column)).tie() };
                }
            )*};
        }
        tie!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }
}
