//! Comparisons, tests and selections.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use rustc_apfloat::Float;

use super::values::Inputs;
use crate::reference::form::Form;
use crate::reference::number::{NumberKind, Type};

pub(super) fn evaluate(form: &Form<'_>, inputs: &Inputs<'_>) -> Option<Vec<u64>> {
    let (source_type, result) = (form.last_type(), form.type_at(0));
    let value = |name: &str, lane: u32| {
        source_type
            .exact(source_type.flush(source_type.lane(inputs.get(name), lane), form.has("ftz")))
    };
    let choose = |first: bool| Some(vec![inputs.get(if first { "a" } else { "b" })]);
    let compared = |lane: u32| holds(form, value("a", lane).partial_cmp(&value("b", lane)));
    let combined = |truth: bool| match (form.pick(&["and", "or", "xor"]), inputs.get("c") == 1) {
        ("and", c) => truth & c,
        ("or", c) => truth | c,
        ("xor", c) => truth ^ c,
        _ => truth,
    };
    match form.opcode {
        "selp" => choose(inputs.get("c") == 1),
        "slct" => choose(value("c", 0) >= Type::WORD.exact(0)),
        "testp" => {
            let (a, is_subnormal) = (value("a", 0), source_type.is_subnormal(inputs.get("a")));
            let truth = match form.qualifiers[0] {
                "finite" => a.is_finite(),
                "infinite" => a.is_infinite(),
                "number" => !a.is_nan(),
                "notanumber" => a.is_nan(),
                // PTX counts the zeros as normal.
                "normal" => a.is_finite() && !is_subnormal,
                _ => is_subnormal,
            };
            Some(vec![truth.into()])
        }
        "setp" => {
            let second = if source_type.lanes == 2 {
                compared(1)?
            } else {
                !compared(0)?
            };
            Some(
                [compared(0)?, second].map(|truth| combined(truth).into())[..inputs.result_words]
                    .to_vec(),
            )
        }
        _ => {
            let result = Type {
                bits: result.bits * result.lanes / source_type.lanes,
                lanes: source_type.lanes,
                ..result
            };
            let truth = if matches!(result.kind, NumberKind::Signed | NumberKind::Unsigned) {
                result.mask()
            } else {
                result.nearest(1.0)
            };
            compared(0)?;
            Some(vec![result.pack(|lane| {
                if compared(lane).is_some_and(combined) {
                    truth
                } else {
                    0
                }
            })])
        }
    }
}

/// Whether the form's comparison holds of an order, which is `None` if a value is NaN.
pub(super) fn holds(form: &Form<'_>, order: Option<Ordering>) -> Option<bool> {
    form.qualifiers.iter().find_map(|&name| {
        let (ordered, when_unordered) = name
            .strip_suffix('u')
            .map_or((name, name == "nan"), |name| (name, true));
        let orders: &[Ordering] = match ordered {
            "eq" => &[Equal],
            "ne" => &[Less, Greater],
            "lt" | "lo" => &[Less],
            "le" | "ls" => &[Less, Equal],
            "gt" | "hi" => &[Greater],
            "ge" | "hs" => &[Greater, Equal],
            "num" => &[Less, Equal, Greater],
            "nan" => &[],
            _ => return None,
        };
        Some(order.map_or(when_unordered, |order| orders.contains(&order)))
    })
}
