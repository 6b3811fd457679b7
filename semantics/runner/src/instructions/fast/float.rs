//! Arithmetic on f32 and f64 that rounds to nearest.

use ptxgen_forms::number::Format;

use super::lanewise::{Checked, binary, ternary, unary};
use crate::program::Action;
use crate::program::compute::Compute;

pub(super) fn decode(
    compute: &Compute,
    opcode: &str,
    qualifiers: &[&str],
    format: Format,
) -> Option<Action> {
    // A `mad` with no rounding mode is the inexact one of sm_1x, and gives the same bits here.
    let opcode = if opcode == "mad" { "fma" } else { opcode };
    match (format, qualifiers) {
        (Format::F32, [] | ["rn"]) => single(compute, opcode),
        (Format::F32, ["ftz"] | ["rn", "ftz"]) => flushing(compute, opcode),
        (Format::F64, [] | ["rn"]) => double(compute, opcode),
        _ => None,
    }
}

fn single(compute: &Compute, opcode: &str) -> Option<Action> {
    match opcode {
        "add" => binary(compute, |a: f32, b: f32| a + b),
        "sub" => binary(compute, |a: f32, b: f32| a - b),
        "mul" => binary(compute, |a: f32, b: f32| a * b),
        "div" => binary(compute, |a: f32, b: f32| a / b),
        "fma" => ternary(compute, f32::mul_add),
        "sqrt" => unary(compute, f32::sqrt),
        "rcp" => unary(compute, f32::recip),
        "neg" => unary(compute, |a: f32| Checked(-a, !a.is_nan())),
        "abs" => unary(compute, |a: f32| Checked(a.abs(), !a.is_nan())),
        "min" => binary(compute, |a: f32, b: f32| {
            extreme(a, b, a < b, a.to_bits() | b.to_bits())
        }),
        "max" => binary(compute, |a: f32, b: f32| {
            extreme(a, b, a > b, a.to_bits() & b.to_bits())
        }),
        _ => None,
    }
}

/// `if_equal` decides between the two zeros.
#[inline(always)]
fn extreme(a: f32, b: f32, prefers_a: bool, if_equal: u32) -> f32 {
    let chosen = if prefers_a | b.is_nan() { a } else { b };
    if a == b {
        f32::from_bits(if_equal)
    } else {
        chosen
    }
}

/// Whether `.ftz` could touch a value, as an input or as a result.
#[inline(always)]
pub(super) fn is_tiny(value: f32) -> bool {
    (value != 0.0) & (value.abs() <= f32::MIN_POSITIVE)
}

fn flushing(compute: &Compute, opcode: &str) -> Option<Action> {
    let checked =
        |value: f32, a: f32, b: f32| Checked(value, !(is_tiny(value) | is_tiny(a) | is_tiny(b)));
    match opcode {
        "add" => binary(compute, move |a: f32, b: f32| checked(a + b, a, b)),
        "sub" => binary(compute, move |a: f32, b: f32| checked(a - b, a, b)),
        "mul" => binary(compute, move |a: f32, b: f32| checked(a * b, a, b)),
        "fma" => ternary(compute, move |a: f32, b: f32, c: f32| {
            let Checked(value, is_right) = checked(a.mul_add(b, c), a, b);
            Checked(value, is_right & !is_tiny(c))
        }),
        _ => None,
    }
}

fn double(compute: &Compute, opcode: &str) -> Option<Action> {
    match opcode {
        "add" => binary(compute, |a: f64, b: f64| a + b),
        "sub" => binary(compute, |a: f64, b: f64| a - b),
        "mul" => binary(compute, |a: f64, b: f64| a * b),
        "fma" => ternary(compute, f64::mul_add),
        _ => None,
    }
}
