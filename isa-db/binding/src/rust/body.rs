//! The body of a function: the `asm!`, and the conversions around it.

use super::asm::{self, Site};
use super::interface::takes_selector_argument;
use super::{names, types};
use crate::binding::{Binding, BoundOperand, Bridge, Role, expand_selector};

/// Stands before and after a convergent form, so that LLVM neither copies nor merges it.
const CONVERGE: &str = "converge();";

/// The lines of the body, which belong in an unsafe context.
pub fn lines(binding: &Binding, spelling: &str, site: Site) -> Vec<String> {
    let wide = asm::wide_accumulator(binding, site);
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for (index, operand) in binding.operands.iter().enumerate() {
        let name = &operand.name;
        let elements = names::elements(operand);
        if operand.role == Role::Accumulator && Some(index) != wide {
            // By value, as a reference to each would cost the borrow checker seconds.
            let elements: Vec<String> = elements.collect();
            let (mutable, plain) = (elements.join(", mut "), elements.join(", "));
            before.push(format!("let [mut {mutable}] = *registers({name});"));
            after.push(format!("*registers({name}) = [{plain}];"));
        } else if operand.vector && matches!(operand.role, Role::Input | Role::InputOutput) {
            let elements: Vec<String> = elements.collect();
            before.push(format!("let [{}] = {name};", elements.join(", ")));
        }
        if operand.is_result() {
            before.push(declare_outputs(operand));
        }
    }
    if binding.carry.writes {
        before.push(format!("let {}: u32;", names::CARRY_OUT));
    }
    if binding.effects.convergent {
        before.push(CONVERGE.to_owned());
        after.insert(0, CONVERGE.to_owned());
    }

    let mut lines = before;
    lines.extend(statement(binding, spelling, site));
    lines.extend(after);
    lines.extend(result(binding));
    lines
}

/// A line that fails the build if the const parameter `constant` has `value` and the build lacks
/// `gate`.
pub fn check_constant(
    site: Site,
    gate: &str,
    spelling: &str,
    constant: &str,
    value: &str,
) -> String {
    let prefix = site.macro_prefix();
    format!("{prefix}require_if! {{ {gate} {spelling:?} {constant} {value} }}")
}

/// The `asm!`. Where the caller picks a selector, there is one for each, under a `match`.
fn statement(binding: &Binding, spelling: &str, site: Site) -> Vec<String> {
    let Some(index) = binding.operands.iter().position(takes_selector_argument) else {
        return vec![asm::call(binding, spelling, site) + ";"];
    };
    let operand = &binding.operands[index];
    let mut lines = vec![format!("match {} {{", names::selector(operand))];
    let patterns = operand.allowed.selectors.iter();
    for suffix in patterns.flat_map(|pattern| expand_selector(pattern)) {
        let variant = names::upper_camel(&suffix);
        let mut selected = binding.clone();
        selected.operands[index].modifiers.selector = Some(suffix);
        let arm = statement(&selected, spelling, site).join(" ");
        lines.push(format!("    Selector::{variant} => {{ {arm} }}"));
    }
    lines.push("    _ => panic!(),".to_owned());
    lines.push("}".to_owned());
    lines
}

fn declare_outputs(operand: &BoundOperand) -> String {
    let rust_type = types::carrier(operand).unwrap_or_else(|| types::primitive(operand));
    let variables: Vec<String> = (0..operand.count)
        .flat_map(|index| asm::output_variables(operand, index))
        .collect();
    match &variables[..] {
        [only] => format!("let {only}: {rust_type};"),
        _ => {
            let (pattern, count) = (variables.join(", "), variables.len());
            format!("let [{pattern}]: [{rust_type}; {count}];")
        }
    }
}

/// The expression that the function ends with.
fn result(binding: &Binding) -> Option<String> {
    if binding.effects.diverges && !binding.guarded {
        return Some("core::hint::unreachable_unchecked()".to_owned());
    }
    let mut results = Vec::new();
    for operand in binding.operands.iter().filter(|it| it.is_result()) {
        let elements: Vec<String> = (0..operand.count)
            .map(|index| element_result(operand, index))
            .collect();
        if operand.vector {
            results.push(format!("[{}]", elements.join(", ")));
        } else {
            results.extend(elements);
        }
    }
    if binding.carry.writes {
        results.push(format!("{} != 0", names::CARRY_OUT));
    }
    if results.is_empty() {
        return None;
    }
    let mut result = types::tuple(&results);
    if binding.effects.asynchronous {
        result = format!("pending({result})");
    }
    if binding.guarded {
        result = format!("if {} {{ Some({result}) }} else {{ None }}", names::GUARD);
    }
    Some(result)
}

fn element_result(operand: &BoundOperand, index: u16) -> String {
    let variables = asm::output_variables(operand, index);
    let first = &variables[0];
    let primitive = match (operand.bridge(), types::carrier(operand)) {
        (Some(Bridge::Predicate), _) => format!("{first} != 0"),
        (Some(Bridge::Halves), _) => format!("{first} as u128 | ({} as u128) << 64", variables[1]),
        (Some(Bridge::Byte) | None, Some(_)) => format!("{first} as {}", types::primitive(operand)),
        (Some(Bridge::Byte) | None, None) => first.clone(),
    };
    types::wrap(operand, &primitive)
}
