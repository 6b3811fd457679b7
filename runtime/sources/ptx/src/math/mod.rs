//! Floating-point functions, which `core` lacks.
//!
//! [`Float`] gives `f32` and `f64` the methods that they have in `std`, and [`Convert`] lets a kernel be generic over
//! `f32` and the half types. All of it runs on the host too, so that a kernel's helpers can be tested there.
//!
//! `ptxgen build` makes `%` on floats exact by itself. Call [`remainder_f32`] and [`remainder_f64`] with plain cargo, or
//! where it warns.

mod constants;
mod exponential;
mod float;
mod halves;
mod instructions;
mod logarithm;
mod power;
mod remainder;
#[cfg(test)]
mod tests;
mod trigonometry;

pub use float::{Float, Single};
pub use halves::Convert;
pub use remainder::{remainder_f32, remainder_f64};
