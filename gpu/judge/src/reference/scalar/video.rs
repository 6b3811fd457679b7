//! The video instructions, with the default selectors on their inputs.

use super::compare::holds;
use super::values::Inputs;
use crate::reference::form::Form;
use crate::reference::number::{NumberKind, Type};

pub(super) fn evaluate(form: &Form<'_>, inputs: &Inputs<'_>) -> Option<u64> {
    let operation = form.opcode.trim_end_matches(['2', '4']);
    let lanes = form.opcode[operation.len()..].parse().unwrap_or(1);
    // A comparison has no type for its result, which is unsigned.
    let [d, a, b] = match form.types[..] {
        [a, b] => [Type::WORD, a, b],
        [d, a, b] => [d, a, b],
        _ => return None,
    }
    .map(|word_type| Type {
        bits: 32 / lanes,
        lanes,
        ..word_type
    });
    let lane = |index: u32| {
        let (x, y) = (
            a.integer(a.lane(inputs.get("a"), index)),
            b.integer(b.lane(inputs.get("b"), index)),
        );
        let shift = if form.has("clamp") { y.min(32) } else { y & 31 };
        Some(match operation {
            "vadd" => x + y,
            "vsub" => x - y,
            "vabsdiff" => (x - y).abs(),
            "vmin" => x.min(y),
            "vmax" => x.max(y),
            "vavrg" => (x + y + i128::from(x + y >= 0)) >> 1,
            "vshl" => x << shift,
            "vshr" => x >> shift,
            "vset" => holds(form, Some(x.cmp(&y)))?.into(),
            "vmad" => x * y,
            _ => return None,
        })
    };
    let values: Vec<i128> = (0..lanes).map(lane).collect::<Option<_>>()?;
    let saturated = |lane_type: Type, value: i128| {
        if form.has("sat") {
            lane_type.saturate(value)
        } else {
            value
        }
    };
    let c = inputs.get("c");
    let value = match (operation, lanes, inputs.constant("d").as_bytes()) {
        ("vmad", ..) => {
            let sum = if a.kind == NumberKind::Signed { a } else { b };
            saturated(
                sum,
                (values[0] + sum.integer(c) + i128::from(form.has("po")))
                    >> form.number("shr", "").unwrap_or(0),
            )
        }
        (_, 2.., _) if form.has("add") => i128::from(c) + values.iter().sum::<i128>(),
        (_, 2.., _) => d
            .pack(|index| saturated(d, values[index as usize]) as u64)
            .into(),
        (.., &[b'.', size, place]) => {
            let part = Type {
                bits: if size == b'b' { 8 } else { 16 },
                ..d
            };
            let shift = part.bits * u32::from(place - b'0');
            (c & !(part.mask() << shift)
                | (saturated(part, values[0]) as u64 & part.mask()) << shift)
                .into()
        }
        _ => match (form.pick(&["add", "min", "max"]), saturated(d, values[0])) {
            ("add", value) => value + d.integer(c),
            ("min", value) => value.min(d.integer(c)),
            ("max", value) => value.max(d.integer(c)),
            (_, value) => value,
        },
    };
    Some(value as u64 & Type::WORD.mask())
}
