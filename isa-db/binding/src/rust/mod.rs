//! Prints a binding as a Rust function.
//!
//! The named functions, `ptx!` and the GPU suite all get their Rust from here. Each function takes a
//! binding whose operands already have distinct Rust names.

pub mod asm;
pub mod body;
pub mod interface;
pub mod names;
pub mod types;
