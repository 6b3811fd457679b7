//! Chooses the cases of the GPU suite, generates their kernels, and compiles those into a bundle's cubins.
//!
//! [`checks`] makes a bundle that checks results, and [`timing`] one of microbenchmarks.

pub mod call;
mod cases;
pub mod checks;
pub mod code;
pub mod cpp;
pub mod crates;
pub mod kernel;
mod layouts;
mod scene;
mod templates;
pub mod timing;
pub mod values;
