//! Integer arithmetic, with and without a carry.

use super::values::Inputs;
use crate::reference::form::Form;
use crate::reference::number::{NumberKind, Type};

pub(super) fn evaluate(form: &Form<'_>, inputs: &Inputs<'_>) -> Option<Vec<u64>> {
    let integer_type = form.last_type();
    if form.has("cc") || inputs.find("carry").is_some() {
        return Some(with_carry(form, inputs));
    }
    if matches!(form.opcode, "dp4a" | "dp2a") {
        return Some(vec![dot_product(form, inputs)]);
    }
    let result = if form.has("wide") {
        Type {
            bits: 2 * integer_type.bits,
            ..integer_type
        }
    } else {
        integer_type
    };
    let lane = |index: u32| {
        let [a, b] =
            ["a", "b"].map(|name| integer_type.integer(integer_type.lane(inputs.get(name), index)));
        let c = result.integer(inputs.get("c"));
        let value = match form.opcode {
            "add" => a + b,
            "sub" => a - b,
            "mul" | "mul24" => product(form, a, b),
            "mad" | "mad24" => product(form, a, b).wrapping_add(c),
            "sad" => c + (a - b).abs(),
            "div" => a / b,
            "rem" => a % b,
            "abs" => a.abs(),
            "neg" => -a,
            "min" => a.min(b),
            "max" => a.max(b),
            _ => return None,
        };
        let value = if form.has("relu") {
            value.max(0)
        } else {
            value
        };
        Some(if form.has("sat") {
            integer_type.saturate(value)
        } else {
            value
        } as u64)
    };
    let lanes: Vec<u64> = (0..integer_type.lanes).map(lane).collect::<Option<_>>()?;
    Some(vec![result.pack(|index| lanes[index as usize])])
}

/// The half that the form asks for. That of two large unsigned numbers is right in its low 64 bits.
fn product(form: &Form<'_>, a: i128, b: i128) -> i128 {
    let integer_type = form.last_type();
    let (factors, shift) = if form.opcode.ends_with("24") {
        (
            Type {
                bits: 24,
                ..integer_type
            },
            16,
        )
    } else {
        (integer_type, integer_type.bits)
    };
    factors
        .integer(a as u64)
        .wrapping_mul(factors.integer(b as u64))
        >> if form.has("hi") { shift } else { 0 }
}

fn with_carry(form: &Form<'_>, inputs: &Inputs<'_>) -> Vec<u64> {
    let integer_type = form.last_type();
    let unsigned = Type {
        kind: NumberKind::Unsigned,
        ..integer_type
    };
    let [a, b, c, carry] = ["a", "b", "c", "carry"].map(|name| unsigned.integer(inputs.get(name)));
    let value = match form.opcode {
        "add" | "addc" => a + b + carry,
        "sub" | "subc" => a - b - carry,
        _ => unsigned.integer(product(form, a, b) as u64) + c + carry,
    };
    let carry = form
        .has("cc")
        .then_some(u64::from(value != unsigned.saturate(value)));
    [value as u64 & integer_type.mask()]
        .into_iter()
        .chain(carry)
        .collect()
}

fn dot_product(form: &Form<'_>, inputs: &Inputs<'_>) -> u64 {
    let count = if form.opcode == "dp4a" { 4 } else { 2 };
    let (a, b) = (
        Type {
            bits: 32 / count,
            ..form.type_at(0)
        },
        Type {
            bits: 8,
            ..form.type_at(1)
        },
    );
    let first = if form.has("hi") { 2 } else { 0 };
    let term = |index| {
        a.integer(a.lane(inputs.get("a"), index))
            * b.integer(b.lane(inputs.get("b"), first + index))
    };
    ((0..count).map(term).sum::<i128>() + i128::from(inputs.get("c"))) as u64 & Type::WORD.mask()
}
