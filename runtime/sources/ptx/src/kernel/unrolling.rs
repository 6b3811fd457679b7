//! Control over the unrolling of one loop.

use core::iter::StepBy;
use core::ops::{Range, RangeInclusive};

/// Unrolls a `for` loop by a factor, and keeps LLVM and ptxas from unrolling it further. A factor of 1 keeps it a loop.
///
/// ```ignore
/// ptx::unroll!(4, for index in (first..length).step_by(256) {
///     sum += unsafe { values.add(index).read() };
/// });
/// ```
///
/// The loop is over a range, with or without `step_by`. A second loop takes the iterations that do not fill a round.
/// `break` and `continue` work, but the loop can have no label.
///
/// The factor is a constant. LLVM makes the copies, up to about 5,000 instructions in all. There is no such limit if the
/// factor is a literal, and the body has no closure, no item and no macro but `ptx!`, `unroll!` and the assertions.
#[macro_export]
macro_rules! unroll {
    ($factor:literal, for $item:pat in $($rest:tt)+) => { $crate::__unroll!(literal $factor, $item, [] $($rest)+) };
    ($factor:expr, for $item:pat in $($rest:tt)+) => { $crate::__unroll!(constant $factor, $item, [] $($rest)+) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __unroll {
    (@loops literal $factor:expr, $size:ident $count:ident $body:block $step:block) => {
        $crate::__private::if_copyable! {
            $body
            {
                $crate::__unroll!(@loop $count / $size, { $crate::__private::repeat! { $factor $step } });
                $crate::__unroll!(@loop $count % $size, $step);
            }
            { $crate::__unroll!(@loops constant $factor, $size $count $body $step) }
        }
    };
    // The body stands once, so that each array, static and closure in it is one. LLVM splits the two passes.
    (@loops constant $factor:expr, $size:ident $count:ident $body:block $step:block) => {
        for pass in 0..2u8 {
            let (rounds, copies) = if pass == 0 { ($count / $size, $size) } else { ($count % $size, 1) };
            $crate::__unroll!(@loop rounds, { for _ in 0..copies $step });
        }
    };
    (@loop $count:expr, $round:block) => {
        let mut rounds = $count;
        let is_single = $crate::kernel::unrolling::is_constant_one(rounds);
        if rounds > 0 {
            loop {
                $crate::kernel::unrolling::keep_rolled(is_single);
                $round
                rounds -= 1;
                if is_single || $crate::kernel::unrolling::hidden(rounds == 0) {
                    break;
                }
            }
        }
    };
    // The body is in a loop of its own, which tells its `break` from its `continue`.
    (@step $whole:lifetime $items:ident $item:pat, $body:block) => {{
        // SAFETY: the loops take no more items than were counted.
        let $item = unsafe { ::core::iter::Iterator::next(&mut $items).unwrap_unchecked() };
        let mut entries = 0u8;
        loop {
            entries += 1;
            if entries == 2 {
                break;
            }
            $body
        }
        if entries == 1 {
            break $whole;
        }
    }};
    ($kind:ident $factor:expr, $item:pat, [$($range:tt)+] $body:block) => {
        'whole: {
            let factor = const {
                let factor: usize = $factor;
                assert!(factor > 0, "the factor of `unroll!` must be at least 1");
                factor
            };
            let mut items = $($range)+;
            let count = $crate::kernel::unrolling::Counted::remaining(&items);
            $crate::__unroll!(@loops $kind $factor, factor count $body { $crate::__unroll!(@step 'whole items $item, $body) });
        }
    };
    // No fragment can match an expression that a block follows, so the range is taken a token at a time.
    ($kind:ident $factor:expr, $item:pat, [$($range:tt)*] $next:tt $($rest:tt)+) => {
        $crate::__unroll!($kind $factor, $item, [$($range)* $next] $($rest)+)
    };
}

/// An iterator that knows how many items it has left.
///
/// # Safety
///
/// The lower bound of its `size_hint` must be exact, or `usize::MAX`.
#[diagnostic::on_unimplemented(
    message = "`unroll!` takes a range, with or without `step_by`, and not `{Self}`"
)]
pub unsafe trait Counted: Iterator {
    #[inline(always)]
    fn remaining(&self) -> usize {
        self.size_hint().0
    }
}

// SAFETY: `core` counts the ranges of its integers exactly.
unsafe impl<T> Counted for Range<T> where Self: Iterator {}
// SAFETY: `core` counts these exactly too.
unsafe impl<T> Counted for RangeInclusive<T> where Self: Iterator {}
// SAFETY: `core` divides an exact count, and any other is refused.
unsafe impl<I: Counted> Counted for StepBy<I> {
    #[inline(always)]
    fn remaining(&self) -> usize {
        let (_, exact) = self.size_hint();
        exact.expect("`unroll!` cannot count the steps in a range of more than `usize::MAX` values")
    }
}

/// One round needs no loop, so the items of a constant range can stay constants.
#[inline(always)]
pub fn is_constant_one(rounds: usize) -> bool {
    #[cfg(target_arch = "nvptx64")]
    if !core::intrinsics::is_val_statically_known(rounds) {
        return false;
    }
    rounds == 1
}

/// This hint for ptxas stands at the top of a loop.
#[inline(always)]
pub fn keep_rolled(is_single: bool) {
    if !is_single {
        // SAFETY: it is no instruction.
        #[cfg(target_arch = "nvptx64")]
        unsafe {
            core::arch::asm!(".pragma \"nounroll\";", options(nomem, nostack))
        };
    }
}

/// Hides the condition. LLVM does not unroll a loop whose rounds it cannot count, and ptxas drops the copy.
#[inline(always)]
pub fn hidden(condition: bool) -> bool {
    if cfg!(target_arch = "nvptx64") {
        crate::bits::word(&condition, 0) != 0
    } else {
        condition
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_factor_has_one_value_whatever_type_it_would_have_alone() {
        let mut sum = 0;
        crate::unroll!(
            5 - !0 % 7,
            for i in 0..4u32 {
                sum += i;
            }
        );
        assert_eq!(sum, 6);
    }

    #[test]
    fn a_static_in_the_body_is_one_static() {
        use core::sync::atomic::{AtomicU32, Ordering};
        let mut last = 0;
        crate::unroll!(
            4,
            for _ in 0..10 {
                static COUNT: AtomicU32 = AtomicU32::new(0);
                last = COUNT.fetch_add(1, Ordering::Relaxed);
            }
        );
        assert_eq!(last, 9);
    }

    #[test]
    #[should_panic = "cannot count the steps"]
    fn steps_that_cannot_be_counted_are_refused() {
        crate::unroll!(2, for _ in (0..=u64::MAX).step_by(usize::MAX) {});
    }
}
