//! `read` and `write` at an address, in pieces as large as the type's alignment.

#![allow(
    dead_code,
    unused_imports,
    reason = "a build that names no target has no bodies"
)]

use core::mem::MaybeUninit;

use crate::__private::{if_available, requires};
use crate::bits::{place, word};
use crate::{Const, Global, Shared, ptx};

/// The bytes of one access. Only some spaces and targets have the instruction for 32.
macro_rules! piece_size {
    ($type:ty, $v8:tt) => {
        const {
    let widest = if_available!($v8 { 32 } { 16 });
            if align_of::<$type>() < widest {
                align_of::<$type>()
            } else {
                widest
            }
        }
    };
}

/// LLVM would hoist a load out of a loop of one round, and forget its source line.
#[inline(always)]
fn for_each_piece(count: usize, mut access: impl FnMut(usize)) {
    if count == 1 {
        return access(0);
    }
    for index in 0..count {
        access(index);
    }
}

macro_rules! read {
    ($space:ident: $b8:tt $b16:tt $b32:tt $b64:tt $v4:tt $v8:tt) => {
        impl<T: Copy> $space<T> {
            /// Reads the value, in accesses of its alignment's size, up to 16 bytes (32 in global memory from sm_100).
            ///
            /// So a `#[repr(align(16))]` type of 16 bytes takes one vector access, and an `[f32; 4]` four plain ones.
            ///
            /// # Safety
            ///
            /// The address must be aligned and hold a `T`, which no other thread is writing.
            #[requires($b8, $b16, $b32, $b64, $v4)]
            #[inline(always)]
            pub unsafe fn read(self) -> T {
                let size = piece_size!(T, $v8);
                let mut value = MaybeUninit::<T>::uninit();
                for_each_piece(size_of::<T>() / size, #[inline(always)] |index| {
                    let (offset, from) = (index * size, self.byte_add(index * size));
                    // SAFETY: the caller's.
                    unsafe {
                        match size {
                            1 => place(&mut value, offset, ptx!($b8, from)),
                            2 => place(&mut value, offset, ptx!($b16, from)),
                            4 => place(&mut value, offset, ptx!($b32, from)),
                            8 => place(&mut value, offset, ptx!($b64, from)),
                            16 => place(&mut value, offset, ptx!($v4, from)),
                            _ => if_available!($v8 { place(&mut value, offset, ptx!($v8, from)) } { unreachable!() }),
                        }
                    }
                });
                // SAFETY: a type's size is a multiple of its alignment, so the pieces cover it.
                unsafe { value.assume_init() }
            }
        }
    };
}

macro_rules! write {
    ($space:ident: $b8:tt $b16:tt $b32:tt $b64:tt $v4:tt $v8:tt) => {
        impl<T: Copy> $space<T> {
            /// Writes the value, in the same accesses as [`read`](Self::read).
            ///
            /// # Safety
            ///
            /// The address must be aligned and have room for a `T`, which no other thread is using.
            #[requires($b8, $b16, $b32, $b64, $v4)]
            #[inline(always)]
            pub unsafe fn write(self, value: T) {
                let size = piece_size!(T, $v8);
                for index in 0..size_of::<T>() / size {
                    let to = self.byte_add(index * size);
                    let word = |number: usize| word(&value, index * size + 4 * number);
                    // SAFETY: the caller's.
                    unsafe {
                        match size {
                            1 => ptx!($b8, to, word(0) as u8),
                            2 => ptx!($b16, to, word(0) as u16),
                            4 => ptx!($b32, to, word(0)),
                            8 => ptx!($b64, to, u64::from(word(0)) | u64::from(word(1)) << 32),
                            16 => ptx!($v4, to, core::array::from_fn(word)),
                            _ => if_available!($v8 { ptx!($v8, to, core::array::from_fn(word)) } { unreachable!() }),
                        }
                    }
                }
            }
        }
    };
}

read!(Global: "ld.global.b8" "ld.global.b16" "ld.global.b32" "ld.global.b64" "ld.global.v4.b32" "ld.global.v8.b32");
read!(Shared: "ld.shared.b8" "ld.shared.b16" "ld.shared.b32" "ld.shared.b64" "ld.shared.v4.b32" "ld.shared.v8.b32");
read!(Const: "ld.const.b8" "ld.const.b16" "ld.const.b32" "ld.const.b64" "ld.const.v4.b32" "ld.const.v8.b32");
write!(Global: "st.global.b8" "st.global.b16" "st.global.b32" "st.global.b64" "st.global.v4.b32" "st.global.v8.b32");
write!(Shared: "st.shared.b8" "st.shared.b16" "st.shared.b32" "st.shared.b64" "st.shared.v4.b32" "st.shared.v8.b32");
