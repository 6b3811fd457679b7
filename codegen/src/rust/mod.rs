//! The Rust crates.
