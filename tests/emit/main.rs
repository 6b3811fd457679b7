//! `emit`, and its outputs other than the Rust crates.

mod bindings;
mod coverage;
mod explorer;
mod files;
mod others;
#[path = "../support/mod.rs"]
mod support;
mod workspace;
