#![doc = include_str!("../README.md")]
//!
//! # Where things are
//!
//! - Every named function is at the root, and is listed under its opcode in [`opcodes`]. Search for a PTX spelling.
//! - [`sreg`] reads the special registers.
//! - [`ptx!`] takes any form by its spelling, and [`ptx_raw!`] any text. [`match_target!`] picks code by target.
//! - [`kernel`] has what a kernel needs besides instructions, and [`math`] an exact remainder.
#![no_std]
#![cfg_attr(
    target_arch = "nvptx64",
    feature(
        adt_const_params,
        allow_internal_unstable,
        asm_experimental_arch,
        link_llvm_intrinsics,
        unsized_const_params
    ),
    allow(incomplete_features, internal_features, unused_features)
)]

mod address;
mod asynchronous;
mod floors;
mod macros;
mod prelude;
mod types;
mod value;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod kernel;
pub mod math;
#[rustfmt::skip]
pub mod opcodes;
#[rustfmt::skip]
pub mod sreg;

pub use address::{Const, Global, Local, Param, Shared, SharedCluster, Tmem};
pub use asynchronous::{Accumulator, Pending, Registers};
pub use types::*;

include!("exports.rs");
