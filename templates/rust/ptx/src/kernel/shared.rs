//! Arrays in shared memory.

use core::marker::PhantomData;

use crate::__private::device;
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
/// The types and constants that it names must be visible in the module, and not just in a function.
#[macro_export]
macro_rules! shared {
    ($($(#[$doc:meta])* $vis:vis static $name:ident: [$type:ty $(; $length:expr)?] $(, align = $align:expr)?;)*) => {$(
        #[doc(hidden)]
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        $vis struct $name {}
        $(#[$doc])*
        $vis const $name: $crate::kernel::SharedArray<$type, $name> = $crate::kernel::SharedArray::DECLARED;
        const _: () = {
            mod declaration {
                #[allow(unused_imports)]
                use super::*;
                $crate::__declare! { $name, $type, [$($length)?], [$($align)?] }
            }
            impl $crate::kernel::Declaration for $name {
                const LENGTH: Option<usize> = $crate::__declare!(@length $($length)?);

                #[inline(always)]
                fn address() -> u32 {
                    $crate::__private::device! {
                        let address: u32;
                        // SAFETY: it computes a number.
                        unsafe {
                            $crate::__private::asm!(
                                concat!("mov.u32 {}, ", $crate::__declare!(@name $name), ";"),
                                out(reg32) address,
                                options(pure, nomem, nostack),
                            );
                        }
                        address
                    }
                }
            }
        };
    )*};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __declare {
    (@name $name:ident) => { concat!("shared_", stringify!($name), "_", line!(), "_", column!()) };
    (@length) => { None };
    (@length $length:expr) => { Some($length) };
    (@align $type:ty, [$($align:expr)?]) => {{
        let align = ::core::mem::align_of::<$type>();
        $(let align = if $align > align { $align } else { align };)?
        align
    }};
    ($name:ident, $type:ty, [], $align:tt) => {
        $crate::__private::global_asm! {
            concat!(".extern .shared .align {} .b8 ", $crate::__declare!(@name $name), "[];"),
            const $crate::__declare!(@align $type, $align),
        }
    };
    ($name:ident, $type:ty, [$length:expr], $align:tt) => {
        $crate::__private::global_asm! {
            concat!(".shared .align {} .b8 ", $crate::__declare!(@name $name), "[{}];"),
            const $crate::__declare!(@align $type, $align),
            const ::core::mem::size_of::<[$type; $length]>(),
        }
    };
}

#[doc(hidden)]
pub trait Declaration {
    const LENGTH: Option<usize>;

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
        match D::LENGTH {
            Some(length) => length,
            None => device! {
                let bytes: u32;
                // SAFETY: it reads a constant of the launch.
                unsafe { core::arch::asm!("mov.u32 {}, %dynamic_smem_size;", out(reg32) bytes, options(pure, nomem, nostack)) };
                bytes as usize / size_of::<T>()
            },
        }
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
    #[inline(always)]
    pub unsafe fn read(self) -> T {
        device! {
            macro_rules! load {
                ($bits:ident, $class:ident, $text:literal) => {{
                    let value: $bits;
                    core::arch::asm!($text, out($class) value, in(reg32) self.0, options(pure, readonly, nostack));
                    core::mem::transmute_copy(&value)
                }};
            }
            // SAFETY: the caller's.
            unsafe {
                match (size_of::<T>(), align_of::<T>()) {
                    (1, 1) => load!(u16, reg16, "ld.shared.u8 {}, [{}];"),
                    (2, 2) => load!(u16, reg16, "ld.shared.b16 {}, [{}];"),
                    (4, 4) => load!(u32, reg32, "ld.shared.b32 {}, [{}];"),
                    (8, 8) => load!(u64, reg64, "ld.shared.b64 {}, [{}];"),
                    _ => self.to_ptr().read(),
                }
            }
        }
    }

    /// Writes the value, by `st.shared` if it is a scalar.
    ///
    /// # Safety
    ///
    /// The address must be aligned and have room for a `T`, which no other thread is using. `T` must have no padding.
    #[inline(always)]
    pub unsafe fn write(self, value: T) {
        device! {
            macro_rules! store {
                ($bits:ident as $wide:ident, $class:ident, $text:literal) => {{
                    let bits = $wide::from(core::mem::transmute_copy::<T, $bits>(&value));
                    core::arch::asm!($text, in(reg32) self.0, in($class) bits, options(nostack))
                }};
            }
            // SAFETY: the caller's.
            unsafe {
                match (size_of::<T>(), align_of::<T>()) {
                    (1, 1) => store!(u8 as u16, reg16, "st.shared.u8 [{}], {};"),
                    (2, 2) => store!(u16 as u16, reg16, "st.shared.b16 [{}], {};"),
                    (4, 4) => store!(u32 as u32, reg32, "st.shared.b32 [{}], {};"),
                    (8, 8) => store!(u64 as u64, reg64, "st.shared.b64 [{}], {};"),
                    _ => self.to_ptr().write(value),
                }
            }
        }
    }
}
