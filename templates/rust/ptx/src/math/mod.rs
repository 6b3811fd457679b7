//! Arithmetic that LLVM does not get right on a GPU.
//!
//! `ptxgen build` makes `%` on floats exact by itself. Call these functions with plain cargo, or where it warns.

mod remainder;

pub use remainder::{remainder_f32, remainder_f64};
