//! The instructions that the functions are made of. On the host, the C library stands in for them.

use crate::__private::form_or;

#[allow(dead_code, reason = "a GPU has the instructions")]
mod c {
    unsafe extern "C" {
        pub safe fn fmaf(a: f32, b: f32, c: f32) -> f32;
        pub safe fn sqrtf(x: f32) -> f32;
        pub safe fn floorf(x: f32) -> f32;
        pub safe fn ceilf(x: f32) -> f32;
        pub safe fn truncf(x: f32) -> f32;
        pub safe fn exp2f(x: f32) -> f32;
        pub safe fn log2f(x: f32) -> f32;
        pub safe fn fma(a: f64, b: f64, c: f64) -> f64;
        pub safe fn sqrt(x: f64) -> f64;
        pub safe fn floor(x: f64) -> f64;
        pub safe fn ceil(x: f64) -> f64;
        pub safe fn trunc(x: f64) -> f64;
    }

    /// `a * b + c`, rounded down, if an `f64` can hold it.
    pub fn fma_down(a: f32, b: f32, c: f32) -> f32 {
        let exact = f64::from(a) * f64::from(b) + f64::from(c);
        let nearest = exact as f32;
        if f64::from(nearest) > exact {
            nearest.next_down()
        } else {
            nearest
        }
    }
}

macro_rules! instructions {
    ($($name:ident($($input:ident),+): $type:ty = $spelling:tt or $host:expr;)*) => {$(
        #[inline(always)]
        #[allow(clippy::manual_clamp, reason = "`.sat` turns a NaN into zero")]
        pub fn $name($($input: $type),+) -> $type {
            form_or!($spelling, $($input),+; $host)
        }
    )*};
}

instructions! {
    fma(a, b, c): f32 = "fma.rn.f32" or c::fmaf(a, b, c);
    fma_down(a, b, c): f32 = "fma.rm.f32" or c::fma_down(a, b, c);
    fma_saturated(a, b, c): f32 = "fma.rn.sat.f32" or c::fmaf(a, b, c).max(0.0).min(1.0);
    add_down(a, b): f32 = "add.rm.f32" or c::fma_down(a, 1.0, b);
    // ptxas folds these two into the next instruction. Rust's own must keep a NaN's payload.
    abs(x): f32 = "abs.f32" or x.abs();
    neg(x): f32 = "neg.f32" or -x;
    sqrt(x): f32 = "sqrt.rn.f32" or c::sqrtf(x);
    rsqrt(x): f32 = "rsqrt.approx.f32" or (1.0 / c::sqrt(x.into())) as f32;
    floor(x): f32 = "cvt.rmi.f32.f32" or c::floorf(x);
    ceil(x): f32 = "cvt.rpi.f32.f32" or c::ceilf(x);
    trunc(x): f32 = "cvt.rzi.f32.f32" or c::truncf(x);
    exp2(x): f32 = "ex2.approx.f32" or c::exp2f(x);
    // These three take subnormal numbers for zero, and are one machine instruction each.
    fast_exp2(x): f32 = "ex2.approx.ftz.f32" or c::exp2f(x);
    fast_log2(x): f32 = "lg2.approx.ftz.f32" or c::log2f(x);
    fast_reciprocal(x): f32 = "rcp.approx.ftz.f32" or 1.0 / x;

    fma_f64(a, b, c): f64 = "fma.rn.f64" or c::fma(a, b, c);
    sqrt_f64(x): f64 = "sqrt.rn.f64" or c::sqrt(x);
    rsqrt_f64(x): f64 = "rsqrt.approx.f64" or 1.0 / c::sqrt(x);
    floor_f64(x): f64 = "cvt.rmi.f64.f64" or c::floor(x);
    ceil_f64(x): f64 = "cvt.rpi.f64.f64" or c::ceil(x);
    trunc_f64(x): f64 = "cvt.rzi.f64.f64" or c::trunc(x);
}

/// Adding it to a number below 2^22 rounds that to an integer, which the sum has in its low bits.
pub const ROUNDER: f32 = (3 << 22) as f32;

/// The polynomial with these coefficients, lowest power first.
#[inline(always)]
pub fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[N - 1];
    let mut power = N - 1;
    while power > 0 {
        power -= 1;
        sum = fma(sum, x, coefficients[power]);
    }
    sum
}

/// Picks one of two values that are both computed already, with no branch.
#[inline(always)]
pub fn select(condition: bool, yes: f32, no: f32) -> f32 {
    core::hint::select_unpredictable(condition, yes, no)
}
