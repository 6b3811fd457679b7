//! Floors, contracts and operands in a few words, for every output that people read.

mod floors;

use itertools::Itertools;

pub use floors::{cuda, floors, floors_identifier, targets};

use crate::{Contract, Form, Lowering, LoweringClass, Manual, Operand, OperandKind, Usage};

/// A contract in words, such as `reads memory, convergent; unsafe`.
pub fn contract(contract: &Contract) -> String {
    let traits = [
        (contract.is_pure(), "pure"),
        (contract.reads, "reads memory"),
        (contract.writes, "writes memory"),
        (contract.effects, "has other effects"),
        (contract.convergent, "convergent"),
        (contract.asynchronous, "asynchronous"),
        (contract.diverges, "never returns"),
        (contract.carry_in, "reads the carry flag"),
        (contract.carry_out, "writes the carry flag"),
    ];
    let safety = match (contract.reviewed, contract.is_safe()) {
        (false, _) => "unreviewed",
        (true, true) => "safe",
        (true, false) => "unsafe",
    };
    format!(
        "{}; {safety}",
        traits
            .iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, words)| words)
            .join(", ")
    )
}

/// A line for each distinct lowering of a form, with the targets that have it.
pub fn lowerings(form: &Form, manual: &Manual) -> Vec<String> {
    let all = form.lowering.iter().flat_map(|all| all.iter());
    let groups = all
        .map(|(&target, lowering)| (lowering, target))
        .into_group_map();
    groups
        .into_iter()
        .sorted_by_key(|(_, on)| on[0])
        .map(|(it, on)| format!("{}: {}", targets(on, manual), lowering(it)))
        .collect()
}

/// A lowering in words, such as `sequence, 2 instructions (FMUL.RZ MUFU.SIN)`.
fn lowering(
    Lowering {
        class,
        count,
        opcodes,
        slow_path,
        ..
    }: &Lowering,
) -> String {
    if *class == LoweringClass::Traps {
        return "traps: there is no code for it, and the kernel stops".to_owned();
    }
    let slow_path = if *slow_path { " and a slow path" } else { "" };
    match count {
        0 => format!("{class}, with no instruction of its own"),
        1 => format!("{class}, 1 instruction ({}){slow_path}", opcodes.join(" ")),
        _ => format!(
            "{class}, {count} instructions ({}){slow_path}",
            opcodes.join(" ")
        ),
    }
}

/// What an operand takes, such as `4 x f32, may be _`.
pub fn operand(operand: &Operand) -> String {
    let value_type = &operand.value_type;
    let range = operand
        .range
        .as_ref()
        .map(|range| format!(" in {range}"))
        .unwrap_or_default();
    let mut facts = vec![match operand.kind() {
        OperandKind::Sink => "the sink _".to_owned(),
        OperandKind::Symbol(symbol) => {
            format!("the name of a {}", symbol.as_str().replace('-', " "))
        }
        OperandKind::Constant => format!("{value_type} immediate{range}"),
        OperandKind::Address(space) => format!("{space} address, {value_type}"),
        OperandKind::Predicate | OperandKind::Register => {
            if operand.vector {
                format!("{} x {value_type}", operand.count)
            } else {
                value_type.clone()
            }
        }
    }];
    facts
        .extend((operand.immediate == Usage::May).then(|| format!("register or immediate{range}")));
    facts.extend((operand.sink == Usage::May).then(|| "may be _".to_owned()));
    facts.extend(
        operand
            .negation
            .map(|sign| format!("may be negated with {sign}")),
    );
    facts.extend(operand.selector.as_ref().map(|selector| {
        format!(
            "{} selector {}",
            if selector.required {
                "with a"
            } else {
                "optional"
            },
            selector.values.join(" ")
        )
    }));
    facts.join(", ")
}
