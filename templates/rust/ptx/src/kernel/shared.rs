//! Arrays in shared memory.

use core::marker::PhantomData;

use crate::__private::requires;
use crate::Shared;

/// Declares arrays in shared memory, each a [`SharedArray`]. They start undefined.
///
/// ```ignore
/// ptx::shared! {
///     static SUMS: [f32; 32];
///     /// An array without a length is the dynamic shared memory, whose size the launch gives.
///     static TILES: [ptx::Bf16], align = 1024;
/// }
/// ```
///
/// Each array with a length has memory of its own. Those without one all start at the same address.
///
/// The types and constants that it names must be visible in the module, and not just in a function.
#[macro_export]
macro_rules! shared {
    ($($(#[$doc:meta])* $vis:vis static $name:ident: [$type:ty $(; $length:expr)?] $(, align = $align:expr)?;)*) => {$(
        #[doc(hidden)]
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        $vis struct $name {}
        $(#[$doc])*
        $vis const $name: $crate::kernel::SharedArray<$type, $name> = $crate::kernel::SharedArray::DECLARED;
        $crate::__private::with_shared_symbol! { $crate $name [$type] [$($length)?] [$($align)?] }
    )*};
}

/// `with_shared_symbol!` calls this, with a symbol that no other declaration has.
#[doc(hidden)]
#[macro_export]
macro_rules! __declare {
    ($symbol:literal $name:ident [$type:ty] $length:tt $align:tt) => {
        const _: () = {
            mod declaration {
                #[allow(unused_imports)]
                use super::*;
                $crate::__declare! { @directive $symbol, $type, $length, $align }
            }
            impl $crate::kernel::Declaration for $name {
                #[inline(always)]
                fn length() -> usize {
                    $crate::__declare!(@length $type, $length)
                }

                #[inline(always)]
                fn address() -> u32 {
                    $crate::__private::device! {
                        let address: u32;
                        // SAFETY: it computes a number.
                        unsafe {
                            $crate::__private::asm!(
                                concat!("mov.u32 {}, ", $symbol, ";"),
                                out(reg32) address,
                                options(pure, nomem, nostack),
                            );
                        }
                        address
                    }
                }
            }
        };
    };
    (@length $type:ty, []) => { $crate::ptx!("%dynamic_smem_size") as usize / ::core::mem::size_of::<$type>() };
    (@length $type:ty, [$length:expr]) => { $length };
    (@align $type:ty, [$($align:expr)?]) => {{
        let align = ::core::mem::align_of::<$type>();
        $(let align = if $align > align { $align } else { align };)?
        align
    }};
    (@directive $symbol:literal, $type:ty, [], $align:tt) => {
        $crate::__private::global_asm! {
            concat!(".extern .shared .align {} .b8 ", $symbol, "[];"),
            const $crate::__declare!(@align $type, $align),
        }
    };
    (@directive $symbol:literal, $type:ty, [$length:expr], $align:tt) => {
        $crate::__private::global_asm! {
            concat!(".shared .align {} .b8 ", $symbol, "[{}];"),
            const $crate::__declare!(@align $type, $align),
            const ::core::mem::size_of::<[$type; $length]>(),
        }
    };
}

#[doc(hidden)]
pub trait Declaration {
    fn length() -> usize;

    fn address() -> u32;
}

/// An array that [`shared!`](crate::shared) declared. Each block has its own.
pub struct SharedArray<T, D>(PhantomData<fn() -> (T, D)>);

#[allow(clippy::len_without_is_empty)]
impl<T, D: Declaration> SharedArray<T, D> {
    #[doc(hidden)]
    pub const DECLARED: Self = Self(PhantomData);

    /// The address of its first element.
    #[inline(always)]
    pub fn address(&self) -> Shared<T> {
        Shared::from_bits(D::address())
    }

    /// The number of its elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        D::length()
    }

    /// The address of an element. It panics if there is none at `index`; `address().add(index)` does not check.
    #[inline(always)]
    pub fn at(&self, index: usize) -> Shared<T> {
        assert!(index < self.len());
        self.address().add(index)
    }
}

impl<T: Copy> Shared<T> {
    /// Reads the value, by `ld.shared` if it is a scalar.
    ///
    /// # Safety
    ///
    /// The address must be aligned and hold a `T`, which no other thread is writing.
    #[requires(
        "cvta.shared.u64",
        "ld.shared.b8",
        "ld.shared.b16",
        "ld.shared.b32",
        "ld.shared.b64"
    )]
    #[inline(always)]
    pub unsafe fn read(self) -> T {
        use core::mem::transmute_copy;
        // SAFETY: the caller's, and each arm has the size of `T`.
        unsafe {
            match (size_of::<T>(), align_of::<T>()) {
                (1, 1) => transmute_copy(&crate::ptx!("ld.shared.b8", self)),
                (2, 2) => transmute_copy(&crate::ptx!("ld.shared.b16", self)),
                (4, 4) => transmute_copy(&crate::ptx!("ld.shared.b32", self)),
                (8, 8) => transmute_copy(&crate::ptx!("ld.shared.b64", self)),
                _ => self.to_ptr().read(),
            }
        }
    }

    /// Writes the value, by `st.shared` if it is a scalar.
    ///
    /// # Safety
    ///
    /// The address must be aligned and have room for a `T`, which no other thread is using. `T` must have no padding.
    #[requires(
        "cvta.shared.u64",
        "st.shared.b8",
        "st.shared.b16",
        "st.shared.b32",
        "st.shared.b64"
    )]
    #[inline(always)]
    pub unsafe fn write(self, value: T) {
        use core::mem::transmute_copy;
        // SAFETY: the caller's, and each arm has the size of `T`.
        unsafe {
            match (size_of::<T>(), align_of::<T>()) {
                (1, 1) => crate::ptx!("st.shared.b8", self, transmute_copy(&value)),
                (2, 2) => crate::ptx!("st.shared.b16", self, transmute_copy(&value)),
                (4, 4) => crate::ptx!("st.shared.b32", self, transmute_copy(&value)),
                (8, 8) => crate::ptx!("st.shared.b64", self, transmute_copy(&value)),
                _ => self.to_ptr().write(value),
            }
        }
    }
}
