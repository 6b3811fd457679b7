//! The hand-written kernels of the GPU suite, and what they share with the judge.
//!
//! On the CPU this crate has the shared modules, and the text of all modules for a bundle's kernel crates. The modules
//! that need a GPU are compiled and linted in place by the package in `gpu/device`, which has this file as its root.

#![no_std]
#![cfg_attr(target_arch = "nvptx64", feature(abi_ptx))]

pub mod control;
#[allow(
    unsafe_code,
    reason = "it is kernel code, and has atomics on raw memory and unions"
)]
pub mod shared;

#[cfg(target_arch = "nvptx64")]
pub mod harness;
#[cfg(target_arch = "nvptx64")]
mod layouts;
#[cfg(target_arch = "nvptx64")]
mod ordinary;
#[cfg(target_arch = "nvptx64")]
pub mod words;

// A macro is checked only where it is used.
#[cfg(target_arch = "nvptx64")]
layouts::mover!(wgmma_sp_meta_m64k64_b8);

/// A file's path under `src/`, and its text.
pub type Source = (&'static str, &'static str);

macro_rules! sources {
    ($($path:literal),*) => {
        &[$(($path, include_str!($path))),*]
    };
}

/// The module that every crate of calls has.
pub const WORDS: &[Source] = sources!("words.rs");
/// The modules that a crate of calls also needs to run on a GPU.
pub const HARNESS: &[Source] = sources!("control.rs", "harness.rs");
/// The module of the kernels that use layouts.
pub const LAYOUTS: &[Source] = sources!("layouts.rs");
/// The modules `ordinary` and `shared`, which need `ptx!` and no named function.
pub const ORDINARY: &[Source] = sources!(
    "ordinary/mod.rs",
    "ordinary/helpers.rs",
    "ordinary/references.rs",
    "shared/mod.rs",
    "shared/floats.rs",
    "shared/integers.rs",
    "shared/language.rs",
    "shared/observer.rs",
    "shared/parameters.rs"
);
