//! Conversions.

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round};

use super::float::{clamp, rounding};
use super::values::{Expected, Inputs};
use crate::reference::form::Form;
use crate::reference::number::{NumberKind, Type};

pub(super) fn evaluate(form: &Form<'_>, inputs: &Inputs<'_>) -> Option<Expected> {
    let (to, from) = (form.type_at(0), form.type_at(1));
    let is_known = form.types.len() >= 2
        && !form.has("rs")
        && !form
            .qualifiers
            .iter()
            .any(|qualifier| qualifier.starts_with("scaled"));
    if !is_known || to.kind == NumberKind::Ue8m0 || from.kind == NumberKind::Ue8m0 {
        return None;
    }
    if form.has("pack") {
        let [a, b] =
            ["a", "b"].map(|name| to.saturate(from.integer(inputs.get(name))) as u64 & to.mask());
        return Some(Expected::Exact(
            ((inputs.get("c") << to.bits | a) << to.bits | b) & Type::WORD.mask(),
        ));
    }
    // Of two inputs, the first goes to the high lane.
    let source = |lane: u32| match inputs.find("b") {
        Some(b) if lane == 0 => b,
        Some(_) => inputs.get("a"),
        None => from.lane(inputs.get("a"), lane),
    };
    let flushes = |lane_type: Type| form.has("ftz") && lane_type.kind == NumberKind::F32;
    let word = to.pack(|lane| {
        let source = from.flush(source(lane), flushes(from));
        if to.is_float() {
            to.flush(to_float(form, from.exact(source)), flushes(to))
        } else {
            to_integer(form, source)
        }
    });
    Some(if to.is_float() {
        Expected::Float(to, word)
    } else {
        Expected::Exact(word)
    })
}

fn to_integer(form: &Form<'_>, source: u64) -> u64 {
    let (to, from) = (form.type_at(0), form.type_at(1));
    if from.is_nan(source) {
        if from.bits == 64 || to.bits == 64 {
            to.sign_bit()
        } else {
            0
        }
    } else if from.is_float() {
        let rounded = from
            .exact(source)
            .to_i128_r(128, rounding(form), &mut false);
        to.saturate(rounded.value) as u64
    } else if form.has("sat") {
        to.saturate(from.integer(source)) as u64
    } else {
        from.integer(source) as u64
    }
}

fn to_float(form: &Form<'_>, mut value: Quad) -> u64 {
    let (to, mode) = (form.type_at(0), rounding(form));
    if !form.pick(&["rni", "rzi", "rmi", "rpi"]).is_empty() {
        value = value.round_to_integral(mode).value;
    }
    let largest = if to.kind == NumberKind::Tf32 {
        to.largest() & !TF32_SPARE
    } else {
        to.largest()
    };
    if form.has("satfinite") && value.abs() > to.exact(largest) {
        value = to.exact(largest).copy_sign(value);
    }
    let lane = to.round(value, mode);
    clamp(
        form,
        to,
        if to.kind == NumberKind::Tf32 && !value.is_nan() {
            to_tf32(lane, mode)
        } else {
            lane
        },
    )
}

/// The bits of an f32 that a tf32 leaves zero.
const TF32_SPARE: u64 = 0x1fff;

fn to_tf32(single: u64, mode: Round) -> u64 {
    let increment = match mode {
        Round::NearestTiesToAway => 0x1000,
        Round::NearestTiesToEven => 0xfff + (single >> 13 & 1),
        _ => 0,
    };
    (single + increment) & !TF32_SPARE
}
