//! Variables in constant memory.

use core::marker::PhantomData;

use crate::__private::check_index;
use crate::Const;

/// Declares variables in constant memory, each a [`Constant`]. They start as zeros.
///
/// ```ignore
/// ptx::constant! {
///     static WEIGHTS: [f32; 16];
/// }
///
/// let weight = unsafe { WEIGHTS.at(index).read() };
/// ```
///
/// The host writes a variable between launches, with `set_weights` in the code of `ptxgen build --host`, or by its name with
/// `cuModuleGetGlobal`. So no two in a module can have the same name. Together they may take 64 KiB. A read is fastest when
/// the whole warp reads one address.
///
/// The types and constants that it names must be visible in the module, and not just in a function.
#[macro_export]
macro_rules! constant {
    ($($(#[$doc:meta])* $vis:vis static $name:ident: $type:ty;)*) => {$(
        #[doc(hidden)]
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        $vis struct $name {}
        $(#[$doc])*
        $vis const $name: $crate::kernel::Constant<$type, $name> = $crate::kernel::Constant::DECLARED;
        const _: () = {
            mod declaration {
                #[allow(unused_imports)]
                use super::*;
                $crate::__private::global_asm! {
                    concat!(".visible .const .align {} .b8 ", stringify!($name), "[{}];"),
                    const ::core::mem::align_of::<$type>(),
                    const ::core::mem::size_of::<$type>(),
                }
            }
            impl $crate::kernel::ConstantDeclaration for $name {
                #[inline(always)]
                fn address() -> u64 {
                    $crate::__private::device! {
                        let address: u64;
                        // SAFETY: it computes a number.
                        unsafe {
                            $crate::__private::asm!(
                                concat!("mov.u64 {}, ", stringify!($name), ";"),
                                out(reg64) address,
                                options(pure, nomem, nostack),
                            );
                        }
                        address
                    }
                }

                #[inline(never)]
                fn mention() {
                    $name.address();
                }
            }
        };
    )*};
}

#[doc(hidden)]
pub trait ConstantDeclaration {
    fn address() -> u64;

    /// Nothing calls this. It puts the variable's type in the debug information, where `ptxgen build` finds it.
    fn mention();
}

/// A variable that [`constant!`](crate::constant) declared.
pub struct Constant<T, D>(PhantomData<fn() -> (T, D)>);

impl<T, D: ConstantDeclaration> Constant<T, D> {
    #[doc(hidden)]
    pub const DECLARED: Self = Self(PhantomData);

    /// Returns the variable's address, which has [`read`](Const::read).
    #[inline(always)]
    pub fn address(&self) -> Const<T> {
        Const::from_bits(D::address())
    }
}

impl<T, const N: usize, D: ConstantDeclaration> Constant<[T; N], D> {
    /// The address of an element. It panics as a slice does if there is none at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn at(&self, index: usize) -> Const<T> {
        check_index(index, N);
        self.address().cast().add(index)
    }
}
