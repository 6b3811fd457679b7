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
#[cfg(not(target_arch = "nvptx64"))]
mod functions;
mod macros;
mod types;
mod value;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod kernel;
pub mod math;
#[cfg(not(target_arch = "nvptx64"))]
pub mod opcodes;
#[cfg(not(target_arch = "nvptx64"))]
pub mod sreg;
#[cfg(target_arch = "nvptx64")]
include!(concat!(env!("OUT_DIR"), "/functions.rs"));

pub use address::{Const, Global, Local, Param, Shared, SharedCluster, Tmem};
pub use asynchronous::{Accumulator, Pending, Registers};
#[doc(hidden)]
#[allow(unused_imports, reason = "a selection may have no functions")]
pub use opcodes::all::*;
pub use types::*;
