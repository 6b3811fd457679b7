//! The reductions and scans that a warp, a group of lanes and a block have in common.

/// What a scan gives each thread.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Scan<T> {
    /// This thread's result.
    pub value: T,
    /// The values of all threads combined, without the initial value of an exclusive scan. It is free if unused.
    pub total: T,
}

/// The values of the threads up to this one, combined in each way. The compiler drops what a caller does not use.
#[allow(dead_code, reason = "a build without shuffles has no bodies")]
pub(crate) struct Prefixes<T> {
    pub inclusive: T,
    /// The earlier values combined, which means nothing in the first thread.
    pub exclusive: T,
    /// Whether any thread comes before this one.
    pub has_earlier: bool,
    pub total: T,
}

/// Declares the public functions for a set of threads, in a module or in an `impl`.
///
/// `$threads` has the methods `reduction` and `prefixes`. `$safety` is the contract of every function.
macro_rules! reductions_and_scans {
    ($threads:expr, $safety:literal) => {
        $crate::collective::reductions_and_scans! {
            @with $safety:

            /// Combines the values of all threads in their order, and gives every thread the same result.
            ///
            /// `combine(earlier, later)` must be associative, and need not commute.
            fn reduce<T: Copy>(value: T, combine: impl Fn(T, T) -> T) -> T {
                $threads.reduction(value, &combine, |_| None)
            }

            /// Gives every thread the sum of all values. Integers wrap.
            fn sum<T: $crate::Number>(value: T) -> T {
                $threads.reduction(value, &T::plus, #[inline(always)] |value| value.redux($crate::number::Reduction::Sum))
            }

            /// Gives every thread the least value. A NaN is ignored, unless all values are NaNs.
            fn min<T: $crate::Number>(value: T) -> T {
                $threads.reduction(value, &T::lesser, #[inline(always)] |value| value.redux($crate::number::Reduction::Min))
            }

            /// Gives every thread the greatest value. A NaN is ignored, unless all values are NaNs.
            fn max<T: $crate::Number>(value: T) -> T {
                $threads.reduction(value, &T::greater, #[inline(always)] |value| value.redux($crate::number::Reduction::Max))
            }

            /// Combines the values of the earlier threads and of this thread, in their order.
            ///
            /// `combine(earlier, later)` must be associative, and need not commute.
            fn inclusive_scan<T: Copy>(value: T, combine: impl Fn(T, T) -> T) -> $crate::Scan<T> {
                let prefixes = $threads.prefixes(value, &combine);
                $crate::Scan { value: prefixes.inclusive, total: prefixes.total }
            }

            /// Combines `initial` and the values of the earlier threads, in their order. The first thread gets `initial`.
            ///
            /// `combine(earlier, later)` must be associative, and need not commute. `initial` can be any value, such as
            /// the total of earlier tiles.
            fn exclusive_scan<T: Copy>(value: T, initial: T, combine: impl Fn(T, T) -> T) -> $crate::Scan<T> {
                let prefixes = $threads.prefixes(value, &combine);
                let value = if prefixes.has_earlier { combine(initial, prefixes.exclusive) } else { initial };
                $crate::Scan { value, total: prefixes.total }
            }

            /// Adds the values of the earlier threads and of this thread. Integers wrap.
            fn inclusive_sum<T: $crate::Number>(value: T) -> $crate::Scan<T> {
                let prefixes = $threads.prefixes(value, &T::plus);
                $crate::Scan { value: prefixes.inclusive, total: prefixes.total }
            }

            /// Adds the values of the earlier threads. The first thread gets zero. Integers wrap.
            fn exclusive_sum<T: $crate::Number>(value: T) -> $crate::Scan<T> {
                let prefixes = $threads.prefixes(value, &T::plus);
                let value = if prefixes.has_earlier { prefixes.exclusive } else { T::ZERO };
                $crate::Scan { value, total: prefixes.total }
            }
        }
    };
    (@with $safety:literal: $($(#[$doc:meta])* fn $name:ident<T: $bound:path> $inputs:tt -> $output:ty { $($body:tt)* })*) => {$(
        $(#[$doc])*
        ///
        /// # Safety
        ///
        #[doc = $safety]
        #[requires("shfl.sync.idx.b32")]
        #[inline(always)]
        #[track_caller]
        pub unsafe fn $name<T: $bound> $inputs -> $output {
            // SAFETY: the caller's.
            unsafe { $($body)* }
        }
    )*};
}
pub(crate) use reductions_and_scans;
