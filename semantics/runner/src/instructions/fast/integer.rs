//! Integers, bits and predicates.

use ptxgen_forms::number::Type;

use super::lanewise::{Checked, binary, ternary, unary};
use crate::program::Action;
use crate::program::compute::Compute;

pub(super) fn decode(
    compute: &Compute,
    opcode: &str,
    qualifiers: &[&str],
    value_type: Type,
) -> Option<Action> {
    let is_signed = value_type.integer().is_signed;
    match value_type.bits() {
        64 => of_64_bits(compute, opcode, qualifiers, is_signed),
        32 => of_32_bits(compute, opcode, qualifiers, is_signed)
            .or_else(|| of_low_bits(compute, opcode, qualifiers)),
        16 => of_16_bits(compute, opcode, qualifiers, is_signed)
            .or_else(|| of_low_bits(compute, opcode, qualifiers)),
        _ => of_low_bits(compute, opcode, qualifiers),
    }
}

/// No bit of these results depends on a higher bit of an input, so they suit any width up to 32.
fn of_low_bits(compute: &Compute, opcode: &str, qualifiers: &[&str]) -> Option<Action> {
    match (opcode, qualifiers) {
        ("add", []) => binary(compute, u32::wrapping_add),
        ("sub", []) => binary(compute, u32::wrapping_sub),
        ("mul", ["lo"]) => binary(compute, u32::wrapping_mul),
        ("mad", ["lo"]) => ternary(compute, |a: u32, b: u32, c: u32| {
            a.wrapping_mul(b).wrapping_add(c)
        }),
        ("neg", []) => unary(compute, u32::wrapping_neg),
        ("and", []) => binary(compute, |a: u32, b: u32| a & b),
        ("or", []) => binary(compute, |a: u32, b: u32| a | b),
        ("xor", []) => binary(compute, |a: u32, b: u32| a ^ b),
        ("not", []) => unary(compute, |a: u32| !a),
        ("shl", []) => binary(compute, u32::unbounded_shl),
        _ => None,
    }
}

fn of_16_bits(
    compute: &Compute,
    opcode: &str,
    qualifiers: &[&str],
    is_signed: bool,
) -> Option<Action> {
    let sign = if is_signed { 0x8000 } else { 0 };
    let value = move |word: i32| (word & 0xffff ^ sign) - sign;
    match (opcode, qualifiers) {
        ("shr", []) => binary(compute, move |a: i32, b: u32| value(a) >> b.min(31)),
        ("mul", ["wide"]) => binary(compute, move |a: i32, b: i32| {
            value(a).wrapping_mul(value(b))
        }),
        _ => None,
    }
}

fn of_32_bits(
    compute: &Compute,
    opcode: &str,
    qualifiers: &[&str],
    is_signed: bool,
) -> Option<Action> {
    let unsigned = |a: u32, b: u32| u64::from(a) * u64::from(b);
    let signed = |a: i32, b: i32| i64::from(a) * i64::from(b);
    match (opcode, qualifiers, is_signed) {
        ("shr", [], false) => binary(compute, u32::unbounded_shr),
        ("shr", [], true) => binary(compute, |a: i32, b: u32| a >> b.min(31)),
        ("min", [], false) => binary(compute, u32::min),
        ("min", [], true) => binary(compute, i32::min),
        ("max", [], false) => binary(compute, u32::max),
        ("max", [], true) => binary(compute, i32::max),
        ("abs", [], true) => unary(compute, i32::wrapping_abs),
        ("mul", ["hi"], false) => binary(compute, move |a, b| (unsigned(a, b) >> 32) as u32),
        ("mul", ["hi"], true) => binary(compute, move |a, b| (signed(a, b) >> 32) as u32),
        ("mul", ["wide"], false) => binary(compute, unsigned),
        ("mul", ["wide"], true) => binary(compute, signed),
        ("mad", ["wide"], false) => {
            ternary(compute, move |a, b, c: u64| unsigned(a, b).wrapping_add(c))
        }
        ("mad", ["wide"], true) => {
            ternary(compute, move |a, b, c: i64| signed(a, b).wrapping_add(c))
        }
        ("div", [], false) => binary(compute, |a: u32, b: u32| Checked(a / b.max(1), b != 0)),
        ("rem", [], false) => binary(compute, |a: u32, b: u32| Checked(a % b.max(1), b != 0)),
        ("div", [], true) => binary(compute, |a: i32, b: i32| Checked(a / b.max(1), b > 0)),
        ("rem", [], true) => binary(compute, |a: i32, b: i32| Checked(a % b.max(1), b > 0)),
        ("popc", [], _) => unary(compute, u32::count_ones),
        ("bfe", [], false) => ternary(compute, |a: u32, start: u32, length: u32| {
            a.unbounded_shr(start & 0xff) & !u32::MAX.unbounded_shl(length & 0xff)
        }),
        ("shf", ["l", "wrap"], _) => ternary(compute, |low: u32, high: u32, count: u32| {
            high << (count & 31) | low.unbounded_shr(32 - (count & 31))
        }),
        ("shf", ["r", "wrap"], _) => ternary(compute, |low: u32, high: u32, count: u32| {
            low >> (count & 31) | high.unbounded_shl(32 - (count & 31))
        }),
        _ => None,
    }
}

fn of_64_bits(
    compute: &Compute,
    opcode: &str,
    qualifiers: &[&str],
    is_signed: bool,
) -> Option<Action> {
    match (opcode, qualifiers) {
        ("add", []) => binary(compute, add_by_halves),
        ("sub", []) => binary(compute, u64::wrapping_sub),
        ("mul", ["lo"]) => binary(compute, u64::wrapping_mul),
        ("mad", ["lo"]) => ternary(compute, |a: u64, b: u64, c: u64| {
            a.wrapping_mul(b).wrapping_add(c)
        }),
        ("and", []) => binary(compute, |a: u64, b: u64| a & b),
        ("or", []) => binary(compute, |a: u64, b: u64| a | b),
        ("xor", []) => binary(compute, |a: u64, b: u64| a ^ b),
        ("shl", []) => binary(compute, u64::unbounded_shl),
        ("shr", []) if is_signed => binary(compute, |a: i64, b: u32| a >> b.min(63)),
        ("shr", []) => binary(compute, u64::unbounded_shr),
        _ => None,
    }
}

/// Most sums of 64 bits are addresses. This form of the sum needs no shuffle of the rows' halves into whole values.
#[inline(always)]
fn add_by_halves(a: [u32; 2], b: [u32; 2]) -> [u32; 2] {
    let low = a[0].wrapping_add(b[0]);
    [
        low,
        a[1].wrapping_add(b[1]).wrapping_add(u32::from(low < a[0])),
    ]
}
