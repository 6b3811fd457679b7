//! The data that is built into `ptxgen`, and its kernel builder for use from a `build.rs`.

pub mod builtin;

pub use ptxgen_toolchain::build;
