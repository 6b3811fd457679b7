//! An address type for each state space. A generic address is a Rust pointer.

#![allow(
    unused_unsafe,
    reason = "in a database of an earlier ptxgen, some of the `cvta` forms are unsafe"
)]

use core::fmt;
use core::marker::PhantomData;

use crate::__private::requires;

macro_rules! address {
    ($(#[$doc:meta])* $name:ident($bits:ident), $from_generic:tt, $to_generic:tt) => {
        $(#[$doc])*
        ///
        /// `T` sets the step of [`add`](Self::add). A form takes an address of any `T`.
        #[repr(transparent)]
        pub struct $name<T = u8>(#[doc(hidden)] pub $bits, PhantomData<fn() -> T>);

        #[allow(clippy::should_implement_trait, reason = "named as on pointers")]
        impl<T> $name<T> {
            /// The address with this number within the state space.
            #[inline(always)]
            pub const fn from_bits(bits: $bits) -> Self {
                Self(bits, PhantomData)
            }

            /// Returns the address's number within the state space.
            #[inline(always)]
            pub const fn to_bits(self) -> $bits {
                self.0
            }

            /// Converts a pointer. If that points into another state space, the address is not valid for any access.
            #[requires($from_generic)]
            #[inline(always)]
            pub fn from_ptr(pointer: *const T) -> Self {
                pointer.expose_provenance();
                // SAFETY: it computes a number.
                unsafe { crate::ptx!($from_generic, pointer) }
            }

            /// A pointer to the same place. Accesses through it are generic ones, which can be slower.
            #[requires($to_generic)]
            #[inline(always)]
            pub fn to_ptr(self) -> *mut T {
                // SAFETY: it computes a number.
                unsafe { crate::ptx!($to_generic, self) }
            }

            /// Changes the type that the address points to.
            #[inline(always)]
            pub const fn cast<U>(self) -> $name<U> {
                $name::from_bits(self.0)
            }

            /// The address `count` values further on.
            #[inline(always)]
            pub const fn add(self, count: usize) -> Self {
                self.byte_add(count.wrapping_mul(size_of::<T>()))
            }

            /// The address `count` values further on, or back.
            #[inline(always)]
            pub const fn offset(self, count: isize) -> Self {
                self.add(count as usize)
            }

            /// The address `count` bytes further on.
            #[inline(always)]
            pub const fn byte_add(self, count: usize) -> Self {
                Self::from_bits(self.0.wrapping_add(count as $bits))
            }
        }

        impl<T> Clone for $name<T> {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({:#x})", stringify!($name), self.0)
            }
        }
    };
}

address! {
    /// An address in global memory. As a kernel's parameter it takes a device pointer from the host.
    Global(u64), "cvta.to.global.u64", "cvta.global.u64"
}
address! {
    /// An address in the shared memory of this block.
    Shared(u32), "cvta.to.shared.u64", "cvta.shared.u64"
}
address! {
    /// An address in the shared memory of any block of this cluster.
    SharedCluster(u32), "cvta.to.shared::cluster.u64", "cvta.shared::cluster.u64"
}
address! {
    /// An address in this thread's local memory.
    Local(u64), "cvta.to.local.u64", "cvta.local.u64"
}
address! {
    /// An address in constant memory.
    Const(u64), "cvta.to.const.u64", "cvta.const.u64"
}
address! {
    /// An address among the kernel's parameters.
    Param(u64), "cvta.to.param.u64", "cvta.param.u64"
}

impl<T> Shared<T> {
    /// Converts the address for a form that can reach the whole cluster. `mapa` gives its twin in another block.
    #[inline(always)]
    pub const fn to_cluster(self) -> SharedCluster<T> {
        SharedCluster::from_bits(self.0)
    }
}

/// An address in tensor memory: a lane and a column. No pointer can reach it.
///
/// The offset in `ptx!`'s `[a + 16]` counts columns here, not bytes. An offset of `1 << 16` is one lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Tmem(#[doc(hidden)] pub u32);

impl Tmem {
    /// The address that `tcgen05.alloc` wrote as this number.
    #[inline(always)]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The lane in the high half, and the column in the low.
    #[inline(always)]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The address some lanes and columns further on.
    #[inline(always)]
    pub const fn add(self, lanes: u32, columns: u32) -> Self {
        Self(self.0.wrapping_add(lanes << 16).wrapping_add(columns))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_steps_by_the_size_of_its_type() {
        let address = Shared::<u64>::from_bits(64);
        assert_eq!(address.add(2).to_bits(), 80);
        assert_eq!(address.offset(-1).to_bits(), 56);
        assert_eq!(address.cast::<u16>().add(1).byte_add(1).to_bits(), 67);
    }

    #[test]
    fn tensor_memory_has_its_lane_in_the_high_half() {
        assert_eq!(Tmem::from_bits(8).add(32, 4).to_bits(), 0x0020_000c);
    }
}
