//! The functions that the builder puts in place of LLVM's inexact `%`. They are compiled to PTX, and never linked.

#![no_std]

mod remainder;

#[unsafe(no_mangle)]
pub extern "C" fn ptxgen_remainder_f32(dividend: f32, divisor: f32) -> f32 {
    remainder::remainder_f32(dividend, divisor)
}

#[unsafe(no_mangle)]
pub extern "C" fn ptxgen_remainder_f64(dividend: f64, divisor: f64) -> f64 {
    remainder::remainder_f64(dividend, divisor)
}
