//! Plain `core` Rust that both the judge and the kernels compile.
//!
//! A group is a function from two inputs to a list of observations. The CPU's list is the reference for the GPU's.

mod floats;
mod integers;
mod language;
pub mod observer;
pub mod parameters;

/// The most words that a group observes for one pair of inputs.
pub const MOST_WORDS: usize = 256;

/// How a group reads the bits of its inputs, and so which values are its edges.
#[cfg(not(target_arch = "nvptx64"))]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Inputs {
    Integers,
    F32,
    F64,
}

/// Calls a macro with the name and the inputs of each function in [`groups`].
#[macro_export]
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

pub mod groups {
    pub use super::floats::*;
    pub use super::integers::*;
    pub use super::language::*;
}

/// Calls a macro with the name, the atomic type and the operation of each spin lock, and the operand with which that
/// operation leaves a held lock held.
#[macro_export]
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
