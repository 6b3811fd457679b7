//! What the bodies of the functions and the expansions of the macros use. It is no part of the public interface.

#[cfg(any(not(feature = "host"), target_arch = "nvptx64"))]
pub use ptx_intrinsics_macros::form;
#[cfg(all(feature = "host", not(target_arch = "nvptx64")))]
pub use ptx_intrinsics_macros::form_on_host as form;
pub use ptx_intrinsics_macros::{
    if_available, if_copyable, raw, repeat, require_floors_of, requires, unavailable,
    with_shared_symbol,
};

pub use self::platform::*;
pub use crate::address::{Const, Global, Local, Param, Shared, SharedCluster, Tmem};
pub use crate::asynchronous::{Accumulator, Pending, pending, registers};
pub(crate) use crate::floors::{form_or, gate, pick};
pub use crate::floors::{require, require_if};
#[cfg(all(feature = "host", not(target_arch = "nvptx64")))]
pub use crate::host::{CallSite, not_scalar};
pub use crate::types::*;

/// An immediate, once it is known to lie in one of the runs: first, last and step.
pub const fn within(value: i64, mut runs: &[(i64, i64, i64)], message: &'static str) -> i64 {
    while let [(first, last, step), rest @ ..] = runs {
        if *first <= value && value <= *last && (value - *first) % *step == 0 {
            return value;
        }
        runs = rest;
    }
    panic!("{}", message)
}

/// Panics as a slice of that length does, with the index and the length in the message.
#[inline(always)]
#[track_caller]
pub fn check_index(index: usize, length: usize) {
    if index >= length {
        // LLVM drops these copies when no message is printed. It would keep the arguments of a slice's own panic.
        let (index, length) = (index, length);
        panic!("index out of bounds: the len is {length} but the index is {index}");
    }
}

#[cfg(target_arch = "nvptx64")]
mod platform {
    /// What `build/gates.rs` wrote for this build.
    #[allow(non_camel_case_types, reason = "a trait has its gate's name")]
    pub mod gates {
        include!(concat!(env!("OUT_DIR"), "/gates.rs"));
    }

    pub struct Build;

    /// Stands before and after each convergent form.
    ///
    /// LLVM takes inline assembly for ordinary code, which it may copy into the arms of a branch, or merge out of them.
    /// It does neither across a convergent intrinsic, and ptxas drops this one, whose result is unused.
    #[inline(always)]
    pub fn converge() {
        unsafe extern "C" {
            #[link_name = "llvm.nvvm.activemask"]
            safe fn activemask() -> u32;
        }
        activemask();
    }

    /// A condition that LLVM decides, and that rustc's own optimiser cannot.
    #[inline(always)]
    pub fn unknown() -> bool {
        core::intrinsics::is_val_statically_known(0)
    }

    #[doc(hidden)]
    #[macro_export]
    #[allow_internal_unstable(asm_experimental_arch)]
    macro_rules! __asm {
        ($($arguments:tt)*) => { ::core::arch::asm!($($arguments)*) };
    }

    #[doc(hidden)]
    #[macro_export]
    #[allow_internal_unstable(asm_experimental_arch)]
    macro_rules! __global_asm {
        ($($arguments:tt)*) => { ::core::arch::global_asm!($($arguments)*); };
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __either {
        ($device:tt $host:tt) => {
            $device
        };
    }

    /// Code for the GPU. The host has a panic in its place.
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __device {
        ($($code:tt)*) => {{ $($code)* }};
    }

    pub use gates::{has, look_up};
    pub use {__asm as asm, __device as device, __either as either, __global_asm as global_asm};
}

#[cfg(not(target_arch = "nvptx64"))]
mod platform {
    #[track_caller]
    pub fn host<T>() -> T {
        panic!(
            "PTX runs only on a GPU: build this code for nvptx64-nvidia-cuda. \
             Only scalar forms have a result on the host, under the feature `host` of ptx-intrinsics"
        )
    }

    /// Makes `ptx_raw!` as unsafe here as it is on a GPU.
    #[allow(clippy::missing_safety_doc)]
    pub unsafe fn host_asm() {
        host()
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __asm {
        ($($arguments:tt)*) => {
            loop {
                $crate::__private::host_asm()
            }
        };
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __nothing {
        ($($arguments:tt)*) => {};
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __either {
        ($device:tt $host:tt) => {
            $host
        };
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __has {
        ($feature:tt $yes:tt $no:tt) => {
            $yes
        };
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __device {
        ($($code:tt)*) => {
            $crate::__private::host()
        };
    }

    /// The host has every form.
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __look_up {
        ($gate:ident $then:ident $($rest:tt)*) => { $crate::__private::$then! { () $($rest)* } };
    }

    pub use {
        __asm as asm, __device as device, __either as either, __has as has, __look_up as look_up,
        __nothing as global_asm,
    };
}

#[cfg(test)]
mod tests {
    use super::within;

    const RUNS: &[(i64, i64, i64)] = &[(-1, -1, 1), (24, 256, 8)];

    #[test]
    fn a_constant_in_any_run_is_taken() {
        let values = [-1, 24, 32, 256];
        assert_eq!(values.map(|value| within(value, RUNS, "no")), values);
    }

    #[test]
    #[should_panic = "in steps of 8"]
    fn a_constant_between_the_steps_of_a_run_is_refused() {
        within(28, RUNS, "in steps of 8");
    }
}
