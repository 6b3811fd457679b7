//! Arrays in shared memory.

use core::marker::PhantomData;

use crate::__private::check_index;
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
        $vis const $name: $crate::kernel::SharedArray<$type, $name> = $crate::kernel::SharedArray::declared($name {});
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
                fn length(&self) -> usize {
                    $crate::__declare!(@length $type, $length)
                }

                #[inline(always)]
                fn address(&self) -> u32 {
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
    fn length(&self) -> usize;

    fn address(&self) -> u32;
}

/// An array that [`shared!`](crate::shared) or [`shared_array!`](crate::shared_array) declared. Each block has its own.
pub struct SharedArray<T, D = InFunction>(D, PhantomData<fn() -> T>);

#[allow(clippy::len_without_is_empty)]
impl<T, D: Declaration> SharedArray<T, D> {
    #[doc(hidden)]
    #[inline(always)]
    pub const fn declared(declaration: D) -> Self {
        Self(declaration, PhantomData)
    }

    /// The address of its first element.
    #[inline(always)]
    pub fn address(&self) -> Shared<T> {
        Shared::from_bits(self.0.address())
    }

    /// The number of its elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.length()
    }

    /// The address of an element. It panics as a slice does if there is none at `index`.
    /// `address().add(index)` does not check.
    #[inline(always)]
    #[track_caller]
    pub fn at(&self, index: usize) -> Shared<T> {
        check_index(index, self.len());
        self.address().add(index)
    }
}

/// An array in shared memory whose type and length may be generic. It is a [`SharedArray`], and starts undefined.
///
/// ```ignore
/// unsafe fn transpose<T: Copy, const SIDE: usize>(matrix: Global<T>) {
///     let tile = ptx::shared_array!([T; SIDE * (SIDE + 1)], align = 16);
/// }
/// ```
///
/// Each place that has this macro has an array of its own for each set of generic arguments. Every call gets that same
/// array.
#[macro_export]
macro_rules! shared_array {
    ([$type:ty; $length:expr] $(,)?) => { $crate::shared_array!([$type; $length], align = 1) };
    ([$type:ty; $length:expr], align = $align:expr $(,)?) => {
                $crate::kernel::SharedArray::<$type>::declared($crate::kernel::InFunction::new(
            const { $length },
            // LLVM would copy the declaration with the closure. `ptxgen build` replaces each call by the address.
            #[inline(never)]
            || {
                $crate::__private::device! {
                    let address: u32;
                    // SAFETY: it computes a number.
                    unsafe {
                        $crate::__private::asm!(
                            "{{ .shared .align {} .b8 array[{}]; mov.u32 {}, array; }}",
                            const $crate::__declare!(@align $type, [$align]),
                            const ::core::mem::size_of::<$type>() * $length,
                            out(reg32) address,
                            options(pure, nomem, nostack),
                        );
                    }
                    address
                }
            },
        ))
    };
}

#[doc(hidden)]
pub struct InFunction {
    length: usize,
    address: u32,
}

impl InFunction {
    #[inline(always)]
    pub fn new(length: usize, address: impl Fn() -> u32) -> Self {
        Self {
            length,
            address: address(),
        }
    }
}

impl Declaration for InFunction {
    #[inline(always)]
    fn length(&self) -> usize {
        self.length
    }

    #[inline(always)]
    fn address(&self) -> u32 {
        self.address
    }
}
