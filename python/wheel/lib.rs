//! The shared library `ptxgen._native`. All its code is that of `python/extension`, which `build.rs` has compiled.

#[cfg(feature = "wheel")]
extern crate ptxgen_python;
