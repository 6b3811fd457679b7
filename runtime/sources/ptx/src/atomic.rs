//! Atomic operations with a scope, under the names of `core`'s.
//!
//! ```ignore
//! use ptx::atomic::{Ordering, Scope};
//!
//! let before = unsafe { counter.atomic(Scope::Device) }.fetch_add(1, Ordering::Relaxed);
//! ```
//!
//! They work on 32- and 64-bit numbers in global and shared memory, from sm_70 on. With a constant scope and ordering,
//! each is one instruction, after a `fence.sc` for `SeqCst`.

#![cfg_attr(
    not(target_arch = "nvptx64"),
    allow(dead_code, unused_macros, unused_variables)
)]

pub use core::sync::atomic::Ordering;

use crate::__private::{device, requires};
use crate::{Global, Shared};

/// The threads that see an operation as atomic, and that its ordering applies to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// This block: `.cta`.
    Block,
    /// This cluster: `.cluster`. On a target without clusters that is this block.
    Cluster,
    /// This GPU: `.gpu`.
    Device,
    /// Every GPU and the host: `.sys`.
    System,
}

/// An address with the scope of the operations on it. [`Global::atomic`] and [`Shared::atomic`] make one.
#[derive(Debug, Clone, Copy)]
pub struct Atomic<Address> {
    address: Address,
    scope: Scope,
}

/// `asm!` of a statement with the qualifier of a scope between its two halves.
macro_rules! scoped {
    ($scope:expr, [$($before:tt)*] [$($after:tt)*] $($operands:tt)*) => {{
        macro_rules! within {
            ($qualifier:literal) => {
                // SAFETY: that of `atomic`.
                unsafe { core::arch::asm!(concat!($($before,)* $qualifier $(, $after)*), $($operands)* options(nostack)) }
            };
        }
        match $scope {
            Scope::Block => within!(".cta"),
            Scope::Cluster => crate::__private::if_available!("fence.sc.cluster" { within!(".cluster") } { within!(".cta") }),
            Scope::Device => within!(".gpu"),
            Scope::System => within!(".sys"),
        }
    }};
}

/// An `atom`, which gives the value from before.
macro_rules! atom {
    ($atomic:ident, $ordering:ident, $after:tt $($operands:tt)*) => {
        match $atomic.fence_before($ordering) {
            Ordering::Relaxed => scoped!($atomic.scope, ["atom.relaxed"] $after $($operands)*),
            Ordering::Acquire => scoped!($atomic.scope, ["atom.acquire"] $after $($operands)*),
            Ordering::Release => scoped!($atomic.scope, ["atom.release"] $after $($operands)*),
            _ => scoped!($atomic.scope, ["atom.acq_rel"] $after $($operands)*),
        }
    };
}

impl<Address> Atomic<Address> {
    /// Runs the fence that `SeqCst` needs, and gives the ordering back.
    #[inline(always)]
    fn fence_before(&self, ordering: Ordering) -> Ordering {
        if ordering == Ordering::SeqCst {
            device! { scoped!(self.scope, ["fence.sc"] [";"]) }
        }
        ordering
    }
}

macro_rules! updates {
    ($type:ty, $class:ident, $space:literal $pointer:ident: $($(#[$doc:meta])* $method:ident = $operation:literal $suffix:literal,)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $method(self, value: $type, ordering: Ordering) -> $type {
            device! {
                let (address, before) = (self.address.to_bits(), &mut <$type>::default());
                atom!(
                    self, ordering, [$space $operation $suffix " {}, [{}], {};"]
                    out($class) *before, in($pointer) address, in($class) value,
                );
                *before
            }
        }
    )*};
}

macro_rules! number {
    ($address:ident $space:literal $pointer:ident, $type:ty, $class:ident $bits:literal $sum:literal) => {
        impl Atomic<$address<$type>> {
            /// Reads the value. It panics for `Release` and `AcqRel`.
            #[inline(always)]
            #[track_caller]
            pub fn load(self, ordering: Ordering) -> $type {
                device! {
                    let (address, value) = (self.address.to_bits(), &mut <$type>::default());
                    match self.fence_before(ordering) {
                        Ordering::Relaxed => scoped!(
                            self.scope, ["ld.relaxed"] [$space $bits " {}, [{}];"] out($class) *value, in($pointer) address,
                        ),
                        Ordering::Acquire | Ordering::SeqCst => scoped!(
                            self.scope, ["ld.acquire"] [$space $bits " {}, [{}];"] out($class) *value, in($pointer) address,
                        ),
                        _ => panic!("a load cannot release"),
                    }
                    *value
                }
            }

            /// Writes the value. It panics for `Acquire` and `AcqRel`.
            #[inline(always)]
            #[track_caller]
            pub fn store(self, value: $type, ordering: Ordering) {
                device! {
                    let address = self.address.to_bits();
                    match self.fence_before(ordering) {
                        Ordering::Relaxed => scoped!(
                            self.scope, ["st.relaxed"] [$space $bits " [{}], {};"] in($pointer) address, in($class) value,
                        ),
                        Ordering::Release | Ordering::SeqCst => scoped!(
                            self.scope, ["st.release"] [$space $bits " [{}], {};"] in($pointer) address, in($class) value,
                        ),
                        _ => panic!("a store cannot acquire"),
                    }
                }
            }

            updates! {
                $type, $class, $space $pointer:
                /// Writes the value, and gives the one before.
                swap = ".exch" $bits,
                /// Adds, and gives the value before. Integers wrap. An `f32` in global memory treats subnormals as zero.
                fetch_add = ".add" $sum,
            }
        }
    };
}

macro_rules! integer {
    ($address:ident $space:literal $pointer:ident, $type:ty, $class:ident $bits:literal $sum:literal $order:literal) => {
        number!($address $space $pointer, $type, $class $bits $sum);

        impl Atomic<$address<$type>> {
            /// Writes `new` if the value is `current`. Gives the value before, as `Ok` if it wrote.
            ///
            /// The ordering holds whether or not it writes.
            #[inline(always)]
            pub fn compare_exchange(self, current: $type, new: $type, ordering: Ordering) -> Result<$type, $type> {
                device! {
                    let (address, before) = (self.address.to_bits(), &mut <$type>::default());
                    atom!(
                        self, ordering, [$space ".cas" $bits " {}, [{}], {}, {};"]
                        out($class) *before, in($pointer) address, in($class) current, in($class) new,
                    );
                    if *before == current { Ok(*before) } else { Err(*before) }
                }
            }

            /// Subtracts, wrapping, and gives the value before.
            #[inline(always)]
            pub fn fetch_sub(self, value: $type, ordering: Ordering) -> $type {
                self.fetch_add(value.wrapping_neg(), ordering)
            }

            updates! {
                $type, $class, $space $pointer:
                /// Keeps the smaller value, and gives the one before.
                fetch_min = ".min" $order,
                /// Keeps the larger value, and gives the one before.
                fetch_max = ".max" $order,
                /// Applies `&`, and gives the value before.
                fetch_and = ".and" $bits,
                /// Applies `|`, and gives the value before.
                fetch_or = ".or" $bits,
                /// Applies `^`, and gives the value before.
                fetch_xor = ".xor" $bits,
            }
        }
    };
}

macro_rules! space {
    ($address:ident $space:literal $pointer:ident) => {
        impl<T> $address<T> {
            /// Wraps the address for [atomic operations](crate::atomic) among the threads of `scope`.
            ///
            /// # Safety
            ///
            /// While the result is used, the address must be aligned and hold a `T`. Any access that races with it must
            /// be atomic too, of the same size, with each thread in the other's scope.
            #[requires("atom.acq_rel.sys.global.add.u32", "fence.sc.sys")]
            #[inline(always)]
            pub unsafe fn atomic(self, scope: Scope) -> Atomic<Self> {
                Atomic { address: self, scope }
            }
        }

        integer!($address $space $pointer, u32, reg32 ".b32" ".u32" ".u32");
        integer!($address $space $pointer, i32, reg32 ".b32" ".s32" ".s32");
        integer!($address $space $pointer, u64, reg64 ".b64" ".u64" ".u64");
        integer!($address $space $pointer, i64, reg64 ".b64" ".u64" ".s64");
        number!($address $space $pointer, f32, reg32 ".b32" ".f32");
        number!($address $space $pointer, f64, reg64 ".b64" ".f64");
    };
}
space!(Global ".global" reg64);
space!(Shared ".shared" reg32);
