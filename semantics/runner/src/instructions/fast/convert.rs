//! `mov` and `cvt`.

use ptxgen_forms::number::{Element, Format, Type};

use super::lanewise::{Checked, binary, unary, vectorised};
use crate::program::Action;
use crate::program::compute::Compute;

pub(super) fn decode_move(compute: &Compute, value_type: Type) -> Option<Action> {
    match (value_type.bits(), &compute.inputs[..], &compute.results[..]) {
        (..=32, [_], [_]) => unary(compute, |a: u32| a),
        (64, [_], [_]) => unary(compute, |a: [u32; 2]| a),
        (32, [_, _], [_]) => binary(compute, |low: u32, high: u32| high << 16 | low & 0xffff),
        (64, [_, _], [_]) => binary(compute, |low: u32, high: u32| [low, high]),
        (bits @ (32 | 64), &[whole], &[(low, _), (high, _)]) => {
            let (upper, shift) = if bits == 64 {
                (whole.high, 0)
            } else {
                (whole.low, 16)
            };
            vectorised(
                #[inline(always)]
                move |context| {
                    let (lower, mut upper) = (
                        *context.registers.read(whole),
                        *context.registers.row(upper),
                    );
                    for word in &mut upper {
                        *word >>= shift;
                    }
                    context.registers.write(low, &lower);
                    context.registers.write(high, &upper);
                    Ok(())
                },
            )
        }
        _ => None,
    }
}

pub(super) fn decode(
    compute: &Compute,
    qualifiers: &[&str],
    to: Type,
    from: Type,
) -> Option<Action> {
    use Element::{Float, Signed, Unsigned};
    use Format::{Bf16, F16, F32, F64};
    if from.lanes > 1 {
        return None;
    } else if to.lanes == 2 {
        return match (qualifiers, to.element, from.element) {
            (["rn"], Float(F16), Float(F32)) => {
                binary(compute, |a: u32, b: u32| pair(to_half(a), to_half(b)))
            }
            (["rn"], Float(Bf16), Float(F32)) => {
                binary(compute, |a: u32, b: u32| pair(to_bfloat(a), to_bfloat(b)))
            }
            _ => None,
        };
    }
    match (qualifiers, to.element, from.element, from.bits()) {
        ([], Signed | Unsigned, Signed | Unsigned, _) => between_integers(compute, to, from),
        (["rn"], Float(F32), Signed, 32) => unary(compute, |a: i32| a as f32),
        (["rn"], Float(F32), Unsigned, 32) => unary(compute, |a: u32| a as f32),
        (["rn"], Float(F32), Float(F64), _) => {
            unary(compute, |a: f64| Checked(a as f32, !a.is_nan()))
        }
        ([], Float(F64), Float(F32), _) => unary(compute, |a: f32| f64::from(a)),
        (["rn"], Float(F16), Float(F32), _) => unary(compute, to_half),
        (["rn"], Float(Bf16), Float(F32), _) => unary(compute, to_bfloat),
        ([], Float(F32), Float(F16), _) => unary(compute, from_half),
        ([], Float(F32), Float(Bf16), _) => unary(compute, |a: u32| {
            Checked(a << 16, !f32::from_bits(a << 16).is_nan())
        }),
        _ => None,
    }
}

fn between_integers(compute: &Compute, to: Type, from: Type) -> Option<Action> {
    // Cuts a word to a type, and extends it to 32 bits again.
    let cut = |of: Type| {
        let mask = of.lane_mask() as u32;
        let sign = if of.integer().is_signed {
            mask ^ mask >> 1
        } else {
            0
        };
        move |word: u32| (word & mask ^ sign).wrapping_sub(sign)
    };
    let (read, written) = (cut(from), cut(to));
    let upper_mask = if from.integer().is_signed {
        u32::MAX
    } else {
        0
    };
    match (to.bits(), from.bits()) {
        (64, 64) => decode_move(compute, to),
        (64, _) => unary(compute, move |a: u32| {
            [read(a), (read(a) as i32 >> 31) as u32 & upper_mask]
        }),
        _ => unary(compute, move |a: u32| written(read(a))),
    }
}

#[inline(always)]
fn pair(upper: Checked<u32>, lower: Checked<u32>) -> Checked<u32> {
    Checked(upper.0 << 16 | lower.0, upper.1 & lower.1)
}

/// Drops the lowest bits of a magnitude, and rounds to the nearest even.
#[inline(always)]
fn rounded(bits: u32, dropped: u32) -> u32 {
    bits.wrapping_add((1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped
}

#[inline(always)]
fn to_bfloat(bits: u32) -> Checked<u32> {
    Checked(rounded(bits, 16), !f32::from_bits(bits).is_nan())
}

/// An f16's exponent has so much less bias than an f32's.
const REBIAS: u32 = (127 - 15) << 23;

#[inline(always)]
fn to_half(bits: u32) -> Checked<u32> {
    let magnitude = f32::from_bits(bits).abs();
    // An f32 between 0.5 and 1 has steps of 2^-24, as a subnormal f16 has.
    let subnormal = (magnitude + 0.5).to_bits().wrapping_sub(0.5f32.to_bits());
    let normal = rounded(magnitude.to_bits().wrapping_sub(REBIAS), 13).min(0x7c00);
    let half = if magnitude.to_bits() < REBIAS + (1 << 23) {
        subnormal
    } else {
        normal
    };
    Checked(bits >> 16 & 0x8000 | half, !magnitude.is_nan())
}

#[inline(always)]
fn from_half(bits: u32) -> Checked<u32> {
    let magnitude = bits & 0x7fff;
    let subnormal = (magnitude as i32 as f32 / (1 << 24) as f32).to_bits();
    let normal = if magnitude == 0x7c00 {
        f32::INFINITY.to_bits()
    } else {
        (magnitude << 13) + REBIAS
    };
    let single = if magnitude < 0x400 { subnormal } else { normal };
    Checked((bits & 0x8000) << 16 | single, magnitude <= 0x7c00)
}
