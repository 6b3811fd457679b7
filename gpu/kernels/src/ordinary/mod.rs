//! The kernels of ordinary Rust. The judge's module `ordinary` has the other side of each.

#![allow(
    unsafe_op_in_unsafe_fn,
    improper_ctypes_definitions,
    improper_gpu_kernel_arg,
    unknown_lints
)]

mod helpers;
mod references;

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::*;

use ptx::ptx;

use crate::shared::observer::Observer;
use crate::shared::parameters::*;
use crate::shared::{MOST_WORDS, groups};
use crate::{with_groups, with_locks, with_parameters};

/// A thread's row has its two inputs, its cell, and then what it observed.
struct Row {
    start: *mut u128,
    next: usize,
}

impl Row {
    unsafe fn of_this_thread(rows: *mut u128) -> Self {
        let thread = ptx!("%ctaid.x") * ptx!("%ntid.x") + ptx!("%tid.x");
        Self {
            start: rows.add(thread as usize * (3 + MOST_WORDS)),
            next: 3,
        }
    }
}

impl Observer for Row {
    #[inline(always)]
    fn word(&mut self, _: &'static str, bits: u128) {
        // SAFETY: the judge has seen on the CPU that the group fits a row.
        unsafe { self.start.add(self.next).write(bits) };
        self.next += 1;
    }

    #[inline(always)]
    fn cell(&mut self) -> *mut u128 {
        self.start.wrapping_add(2)
    }
}

macro_rules! group_kernels {
    ($($name:ident: $inputs:ident;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "ptx-kernel" fn $name(rows: *mut u128) {
            let mut row = Row::of_this_thread(rows);
            groups::$name(row.start.read(), row.start.add(1).read(), &mut row);
        }
    )*};
}
with_groups!(group_kernels);

macro_rules! parameter_kernel {
    ($($name:ident: $type:ty = $value:expr,)*) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "ptx-kernel" fn parameters(rows: *mut u128, $($name: $type),*) {
            show(Parameters { $($name),* }, &mut Row::of_this_thread(rows));
        }
    };
}
with_parameters!(parameter_kernel, bits);

/// Relaxed operations take and free each lock, so only the operation under test orders the
/// counter's accesses. They are in functions of their own, since the builder strengthens all of one
/// kind in a function alike.
macro_rules! lock_kernels {
    ($([$name:ident $atomic:ident])*; $operations:tt) => {
        $(lock_kernels!($name $atomic $operations);)*
    };
    ($name:ident $atomic:ident [$(($operation:ident $operand:literal))*]) => {
        mod $name {
            use super::*;

            #[inline(never)]
            fn take(lock: &$atomic) {
                while lock.compare_exchange(0, 1, Relaxed, Relaxed).is_err() {}
            }

            #[inline(never)]
            fn free(lock: &$atomic) {
                lock.swap(0, Relaxed);
            }

            $(
                #[unsafe(export_name = concat!(stringify!($name), "_", stringify!($operation)))]
                pub unsafe extern "ptx-kernel" fn $operation(
                    memory: *mut u32,
                    operand: u64,
                    rounds: u32,
                ) {
                    let lock = $atomic::from_ptr(memory.add(LOCK_WORD).cast());
                    for _ in 0..rounds {
                        take(lock);
                        lock.$operation(operand as _, Acquire);
                        *memory += 1;
                        lock.$operation(operand as _, Release);
                        free(lock);
                    }
                }
            )*
        }
    };
}
with_locks!(lock_kernels);

/// The counter is the first word of the memory, and the lock is in another cache line.
const LOCK_WORD: usize = 64;

/// A spin lock as a textbook has it.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn lock_textbook(memory: *mut u32, _: u64, rounds: u32) {
    let lock = AtomicU32::from_ptr(memory.add(LOCK_WORD));
    for _ in 0..rounds {
        while lock.swap(1, Acquire) != 0 {}
        *memory += 1;
        lock.fetch_and(0, Release);
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn lock_not_inlined(memory: *mut u32, _: u64, rounds: u32) {
    #[inline(never)]
    fn take(lock: &AtomicBool) {
        while lock.fetch_or(true, AcqRel) {}
    }
    #[inline(never)]
    fn free(lock: &AtomicBool) {
        lock.fetch_xor(true, SeqCst);
    }
    let lock = AtomicBool::from_ptr(memory.add(LOCK_WORD).cast());
    for _ in 0..rounds {
        take(lock);
        *memory += 1;
        free(lock);
    }
}

/// Every array here has one name, and is declared at one line and column.
macro_rules! shared_arrays {
    ($($module:ident $value:literal [$($length:literal)?])*) => {
        $(mod $module {
            ptx::shared! { pub static TILE: [u32 $(; $length)?]; }
        })*

        /// Writes to each array, and then stores what each holds.
        #[unsafe(no_mangle)]
        pub unsafe extern "ptx-kernel" fn shared_arrays(memory: *mut u32) {
            $($module::TILE.at(0).write($value);)*
            memory.cast::<[u32; 3]>().write([$($module::TILE.at(0).read()),*]);
        }
    };
}
shared_arrays!(first 111 [32] second 222 [32] dynamic 333 []);
