//! The canonical description of a binding, whose hash a GPU run records.
//!
//! It has what decides the code that runs: the roles, types and ranges of the operands, the inline
//! assembly with its bridges, and the effects. It has no name, no word of any language, and nothing
//! of safety, which only documents. A change to this notation would make every run outdated.

use itertools::Itertools;
use ptxgen_binding::assembly::{Access, Assembly, Element, Link, Snippet, Subject};
use ptxgen_binding::binding::{Binding, BoundOperand, Effects, Role, Value};

pub(super) fn of(binding: &Binding) -> String {
    let assembly = Assembly::of(binding);
    let mut lines = binding.operands.iter().map(operand).collect_vec();
    lines.push(assembly.text.iter().map(snippet).join(""));
    lines.push(assembly.links.iter().map(link).join(", "));
    lines.push(effects(binding.effects));
    lines.join("\n")
}

fn operand(operand: &BoundOperand) -> String {
    let role = match operand.role {
        Role::Input => "input",
        Role::Output => "output",
        Role::InputOutput => "input-output",
        Role::Accumulator => "accumulator",
        Role::Constant => "constant",
        Role::Sink => return "sink".to_owned(),
    };
    let value = match &operand.value {
        Value::Predicate => "predicate",
        Value::Unsigned => "unsigned",
        Value::Signed => "signed",
        Value::Float => "float",
        Value::Opaque(ptx_type) => ptx_type,
        Value::Address(space) => space.as_str(),
    };
    let mut words = vec![format!(
        "{role} {value} {}x{}",
        operand.count,
        operand.value_bits()
    )];
    for (first, last, step) in &operand.range {
        words.push(format!("{first}:{last}:{step}"));
    }
    if operand.allowed.requires_selector {
        words.extend(operand.allowed.selectors.iter().cloned());
    }
    words.join(" ")
}

fn snippet(snippet: &Snippet) -> String {
    match snippet {
        Snippet::Text(text) | Snippet::Selector(text) => text.clone(),
        Snippet::Spelling => "<spelling>".to_owned(),
        Snippet::Link(index) => format!("<link {index}>"),
        Snippet::Temporary(number) => format!("<temporary {number}>"),
        Snippet::Guard => "<guard>".to_owned(),
    }
}

fn link(link: &Link) -> String {
    let access = match link.access {
        Access::Constant => "constant",
        Access::Read => "read",
        Access::ReadApart => "read-apart",
        Access::Write => "write",
        Access::ReadWrite => "read-write",
    };
    let place = |Element { operand, index }| format!("{operand}.{index}");
    let subject = match link.subject {
        Subject::Element(element) => place(element),
        Subject::LowHalf(element) => format!("{} low", place(element)),
        Subject::HighHalf(element) => format!("{} high", place(element)),
        Subject::Offset(operand) => format!("{operand} offset"),
        Subject::Carry => "carry".to_owned(),
        Subject::Guard => "guard".to_owned(),
    };
    format!("{access} {} {subject}", link.bits)
}

fn effects(effects: Effects) -> String {
    let words = [
        (effects.reads_memory, "reads"),
        (effects.writes_memory, "writes"),
        (effects.others, "effects"),
        (effects.convergent, "convergent"),
        (effects.asynchronous, "asynchronous"),
        (effects.diverges, "diverges"),
    ];
    words
        .iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, word)| word)
        .join(" ")
}
