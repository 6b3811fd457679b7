//! Plain `core` Rust that both the runner and the kernels compile.
//!
//! A group is a function from two inputs to a list of observations. The CPU's list is the reference for the GPU's.

mod floats;
mod integers;
mod language;
pub mod parameters;

use core::cmp::Ordering;

/// The most words that a group observes for one pair of inputs.
pub const MOST_WORDS: usize = 256;

/// Takes each word of a result, with the text of the expression that gave it.
pub trait Observer {
    fn word(&mut self, expression: &'static str, bits: u128);

    /// Memory of this thread's own that atomics can work on.
    fn cell(&mut self) -> *mut u128;
}

pub trait Observable {
    fn show(self, expression: &'static str, observer: &mut impl Observer);
}

macro_rules! observe {
    ($observer:ident: $($expression:expr),+ $(,)?) => {
        $(super::Observable::show($expression, stringify!($expression), $observer);)+
    };
}
use observe;

macro_rules! observable_by_cast {
    ($($type:ty),*) => {$(
        impl Observable for $type {
            #[inline(always)]
            fn show(self, expression: &'static str, observer: &mut impl Observer) {
                observer.word(expression, self as u128);
            }
        }
    )*};
}
observable_by_cast!(
    bool, char, Ordering, u8, i8, u16, i16, u32, i32, u64, i64, u128, i128, usize, isize
);

macro_rules! observable_float {
    ($($type:ident),*) => {$(
        impl Observable for $type {
            /// Rust leaves the sign and the payload of a computed NaN open, so all count as one.
            #[inline(always)]
            fn show(self, expression: &'static str, observer: &mut impl Observer) {
                if self.is_nan() { $type::NAN } else { self }.to_bits().show(expression, observer);
            }
        }
    )*};
}
observable_float!(f32, f64);

impl<T: Observable> Observable for Option<T> {
    #[inline(always)]
    fn show(self, expression: &'static str, observer: &mut impl Observer) {
        self.is_some().show(expression, observer);
        match self {
            Some(value) => value.show(expression, observer),
            None => observer.word(expression, 0),
        }
    }
}

impl<A: Observable, B: Observable> Observable for (A, B) {
    #[inline(always)]
    fn show(self, expression: &'static str, observer: &mut impl Observer) {
        self.0.show(expression, observer);
        self.1.show(expression, observer);
    }
}

/// How a group reads the bits of its inputs, and so which values are its edges.
#[cfg(not(target_arch = "nvptx64"))]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Inputs {
    Integers,
    F32,
    F64,
}

/// Calls a macro with the name and the inputs of each function in [`groups`].
macro_rules! with_groups {
    ($callback:ident) => {
        $callback! {
            integer_u8: Integers;
            integer_i8: Integers;
            integer_u16: Integers;
            integer_i16: Integers;
            integer_u32: Integers;
            integer_i32: Integers;
            integer_u64: Integers;
            integer_i64: Integers;
            integer_u128: Integers;
            integer_i128: Integers;
            signs: Integers;
            packed_lanes: Integers;
            atomic_values: Integers;
            float_f32: F32;
            float_f64: F64;
            choices_f32: F32;
            choices_f64: F64;
            enums: Integers;
            closures_and_trait_objects: Integers;
            slices: Integers;
            statics_and_layouts: Integers;
            text: F64;
            recursion: Integers;
        }
    };
}
pub(crate) use with_groups;

pub mod groups {
    pub use super::floats::*;
    pub use super::integers::*;
    pub use super::language::*;
}

/// Calls a macro with the name, the atomic type and the operation of each spin lock, and the operand with which that
/// operation leaves a held lock held.
macro_rules! with_locks {
    ($callback:ident) => {
        $callback! {
            [lock_u8 AtomicU8] [lock_i8 AtomicI8] [lock_u16 AtomicU16] [lock_i16 AtomicI16]
            [lock_u32 AtomicU32] [lock_i32 AtomicI32] [lock_u64 AtomicU64] [lock_i64 AtomicI64];
            [
                (swap 1) (fetch_add 0) (fetch_sub 0) (fetch_and 1) (fetch_nand 0) (fetch_or 1) (fetch_xor 0)
                (fetch_max 1) (fetch_min 1)
            ]
        }
    };
}
pub(crate) use with_locks;

/// The threads of each kernel in `helpers.rs`.
pub const HELPER_THREADS: usize = 64;

/// The threads of each kernel in `references.rs`.
pub const SHARING_THREADS: usize = 256;

/// What a kernel of `helpers.rs` found.
#[repr(C)]
pub struct Report {
    /// The line of a check that failed, or zero.
    pub failed_line: u32,
    pub has_checked: u32,
}
