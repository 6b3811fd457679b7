//! Compiles a Rust kernel crate into one PTX module.
