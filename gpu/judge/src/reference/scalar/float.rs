//! Floating-point arithmetic: exact in every rounding mode, or within the manual's bounds.

use std::f64::consts::{PI, TAU};

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round};

use super::values::{Expected, Inputs};
use crate::reference::form::Form;
use crate::reference::number::with_float;
use crate::reference::number::{NumberKind, Type};

pub(super) fn rounding(form: &Form<'_>) -> Round {
    match form.pick(&["rz", "rzi", "rm", "rmi", "rp", "rpi", "rna"]) {
        "rz" | "rzi" => Round::TowardZero,
        "rm" | "rmi" => Round::TowardNegative,
        "rp" | "rpi" => Round::TowardPositive,
        "rna" => Round::NearestTiesToAway,
        _ => Round::NearestTiesToEven,
    }
}

/// A sum of two lanes, rounded to nearest.
pub fn add(float_type: Type, a: u64, b: u64) -> u64 {
    with_float!(float_type.kind, F => {
        let sum = F::from_bits(a.into()) + F::from_bits(b.into());
        sum.value.to_bits() as u64
    })
}

pub(super) fn evaluate(form: &Form<'_>, inputs: &Inputs<'_>) -> Option<Expected> {
    let float_type = form.last_type();
    let lane = |name: &str, index: u32| {
        float_type.flush(float_type.lane(inputs.get(name), index), form.has("ftz"))
    };
    if form.has("approx") || form.has("full") {
        let near = |index| {
            approximate(
                form,
                float_type.real(lane("a", index)),
                float_type.real(lane("b", index)),
            )
        };
        return Some(Expected::Near(
            float_type,
            (0..float_type.lanes).map(near).collect::<Option<_>>()?,
        ));
    }
    // Mixed precision and three-way minima are on later chips.
    if form.types.len() > 1 || (matches!(form.opcode, "min" | "max") && inputs.find("c").is_some())
    {
        return None;
    }
    let result = |index| exact(form, ["a", "b", "c"].map(|name| lane(name, index)));
    let lanes: Vec<u64> = (0..float_type.lanes).map(result).collect::<Option<_>>()?;
    Some(Expected::Float(
        float_type,
        float_type.pack(|index| {
            clamp(
                form,
                float_type,
                float_type.flush(lanes[index as usize], form.has("ftz")),
            )
        }),
    ))
}

/// Applies `.sat` and `.relu`.
pub(super) fn clamp(form: &Form<'_>, float_type: Type, lane: u64) -> u64 {
    let is_negative = lane & float_type.sign_bit() != 0;
    let is_nan = float_type.is_nan(lane);
    if form.has("sat") {
        if is_nan || is_negative {
            0
        } else {
            lane.min(float_type.nearest(1.0))
        }
    } else if form.has("relu") && is_negative && !is_nan {
        0
    } else {
        lane
    }
}

fn exact(form: &Form<'_>, [a, b, c]: [u64; 3]) -> Option<u64> {
    let (float_type, mode) = (form.last_type(), rounding(form));
    let sign = float_type.sign_bit();
    Some(match form.opcode {
        "abs" => a & !sign,
        "neg" => a ^ sign,
        "copysign" => a & sign | b & !sign,
        "min" | "max" => extreme(form, a, b),
        "sqrt" => float_type.round(square_root(float_type.exact(a)), mode),
        _ => with_float!(float_type.kind, F => {
            let [a, b, c] = [a, b, c].map(|lane| F::from_bits(lane.into()));
            let result = match form.opcode {
                "add" => a.add_r(b, mode),
                "sub" => a.sub_r(b, mode),
                "mul" => a.mul_r(b, mode),
                "div" => a.div_r(b, mode),
                "rcp" => F::from_u128(1).value.div_r(a, mode),
                "fma" | "mad" => a.mul_add_r(b, c, mode),
                _ => return None,
            };
            result.value.to_bits() as u64
        }),
    })
}

fn extreme(form: &Form<'_>, a: u64, b: u64) -> u64 {
    let float_type = form.last_type();
    let sign = if form.has("xorsign") {
        (a ^ b) & float_type.sign_bit()
    } else {
        0
    };
    let [a, b] = [a, b].map(|lane| {
        if form.has("abs") {
            lane & !float_type.sign_bit()
        } else {
            lane
        }
    });
    let chosen = match (float_type.is_nan(a), float_type.is_nan(b)) {
        (true, _) if form.has("NaN") => a,
        (_, true) if form.has("NaN") => b,
        (true, _) => b,
        (_, true) => a,
        (false, false) => {
            let is_less = float_type.real(a).total_cmp(&float_type.real(b)).is_lt();
            if is_less == (form.opcode == "min") {
                a
            } else {
                b
            }
        }
    };
    chosen | sign
}

/// The result has 60 bits or more, with the last bit set if any was lost, so that a second rounding is right in
/// every mode.
fn square_root(value: Quad) -> Quad {
    if value.is_negative() && !value.is_zero() {
        return Quad::NAN;
    } else if !value.is_finite_non_zero() {
        return value;
    }
    let half = (124 - value.ilogb()).div_euclid(2);
    let whole = value.scalbn(2 * half).to_u128(128).value;
    let root = whole.isqrt();
    Quad::from_u128(root | u128::from(root * root != whole))
        .value
        .scalbn(-half)
}

/// The true value, and the manual's bound on the error.
fn approximate(form: &Form<'_>, a: f64, b: f64) -> Option<(f64, f64)> {
    let float_type = form.last_type();
    let a = if form.has("2pi") { a * TAU } else { a };
    let value = match form.opcode {
        "div" => a / b,
        "rcp" => a.recip(),
        "sqrt" => a.sqrt(),
        "rsqrt" => a.sqrt().recip(),
        "sin" => a.sin(),
        "cos" => a.cos(),
        "lg2" => a.log2(),
        "ex2" => a.exp2(),
        "tanh" => a.tanh(),
        _ => return None,
    };
    let (rounded, normal) = (
        float_type.nearest(value.abs()),
        float_type.real(float_type.smallest_normal()),
    );
    let ulp = float_type.real(rounded.min(float_type.largest() - 1) + 1)
        - float_type.real(rounded.min(float_type.largest() - 1));
    let relative = |exponent: f64| value.abs() * exponent.exp2();
    let is_open = match form.opcode {
        "div" => form.has("approx") && !(normal..=normal.recip()).contains(&b.abs()),
        "sin" | "cos" => a.is_finite() && a.abs() > 100.0 * PI,
        _ => false,
    };
    let error = match (form.opcode, float_type.kind) {
        ("div", _) => 2.0 * ulp,
        // The manual gives no bound for these. The result has 20 bits, and so has the part of the
        // input that is read.
        ("rcp" | "rsqrt", NumberKind::F64) if form.has("ftz") => relative(-19.0),
        ("rcp", _) => ulp,
        ("sqrt", _) => relative(-23.0),
        // Nor for f64, which is held to the bound of f32.
        ("rsqrt", _) => relative(-22.9),
        ("sin" | "cos", _) if form.has("2pi") && a.abs() <= TAU => (-20f64).exp2(),
        ("sin" | "cos", _) if form.has("2pi") => (-14.2f64).exp2(),
        ("sin" | "cos", _) if a.abs() <= 2.0 * PI => (-20.5f64).exp2(),
        ("sin" | "cos", _) if a.abs() <= 100.0 * PI => (-14.7f64).exp2(),
        ("lg2", _) if 0.5 < a && a < 2.0 => (-22f64).exp2(),
        ("lg2", _) => relative(-22.0),
        // The bound is from the correctly rounded result.
        ("ex2", NumberKind::F32) => 2.5 * ulp,
        ("ex2", NumberKind::F16) => relative(-9.9),
        ("ex2", _) => relative(-7.0),
        ("tanh", NumberKind::F32) => relative(-11.0),
        ("tanh", NumberKind::F16) => (-10.987f64).exp2(),
        ("tanh", _) => (-8f64).exp2(),
        _ => 0.0,
    };
    Some(if is_open {
        (value, f64::INFINITY)
    } else if !float_type.real(rounded).is_finite() {
        (float_type.real(float_type.nearest(value)), 0.0)
    } else if value.abs() < normal {
        // No relative bound can hold among the subnormals, which are evenly spaced or flushed.
        (value, error.max(if form.has("ftz") { normal } else { ulp }))
    } else {
        (value, error)
    })
}
