//! How a function calls a form, for templates in any language.

use itertools::Itertools;
use ptxgen_binding::assembly::{Access, Assembly, Link, Snippet, Subject};
use ptxgen_binding::binding::{
    Binding, BoundOperand, Bridge, Piece, Role, Value, describe_range, expand_selector,
};
use ptxgen_binding::rust::interface::{self, Interface, Passing};
use ptxgen_isa_model::Form;
use ptxgen_isa_model::ordering::{Completion, ORDERING};
use serde::Serialize;
use serde_json::json;

use crate::rust::named_binding;

/// What makes two groups share an entry.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    binding: Binding,
    /// The PTX type of each operand.
    types: Vec<String>,
    completion: Option<Completion>,
}

impl Key {
    pub fn of(form: &Form) -> Option<Self> {
        form.wrapped_binding()?;
        Some(Self {
            binding: named_binding(form).ok()?,
            types: form
                .signature
                .operands
                .iter()
                .map(|it| it.value_type.clone())
                .collect(),
            completion: ORDERING.completion_of(form),
        })
    }
}

#[derive(Serialize)]
pub(crate) struct BindingEntry {
    operands: Vec<OperandEntry>,
    parameters: Vec<Parameter>,
    results: Vec<OperandOrCarry>,
    statement: Vec<Part>,
    assembly: Vec<Part>,
    links: Vec<LinkEntry>,
    carry: serde_json::Value,
    effects: serde_json::Value,
    completion: serde_json::Value,
}

#[derive(Clone, Serialize)]
struct OperandEntry {
    name: String,
    role: &'static str,
    value: &'static str,
    #[serde(rename = "type")]
    value_type: String,
    space: Option<&'static str>,
    bits: u16,
    value_bits: u16,
    count: u16,
    vector: bool,
    dereferenced: bool,
    bridge: Option<&'static str>,
    range: Vec<serde_json::Value>,
    range_text: String,
    /// The selectors among which the caller must choose.
    selectors: Vec<String>,
}

#[derive(Serialize)]
struct Parameter {
    #[serde(flatten)]
    subject: OperandOrCarry,
    passing: &'static str,
}

#[derive(Serialize)]
struct OperandOrCarry {
    name: String,
    operand: Option<usize>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Part {
    Text { text: String },
    Spelling,
    Operand { operand: usize },
    Link { link: usize },
    Temporary { number: usize },
    Selector,
}

#[derive(Serialize)]
struct LinkEntry {
    /// `None` for the carry.
    operand: Option<usize>,
    element: u16,
    half: Option<&'static str>,
    access: &'static str,
    bits: u16,
    constraint: char,
}

impl BindingEntry {
    pub(super) fn new(key: &Key) -> Self {
        let Key {
            binding,
            types,
            completion,
        } = key;
        let (carry, effects) = (binding.carry, binding.effects);
        let results = binding
            .operands
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_result());
        let results = results.map(|(index, it)| OperandOrCarry {
            name: it.name.clone(),
            operand: Some(index),
        });
        let mut results = results.collect_vec();
        if carry.writes {
            results.push(OperandOrCarry {
                name: "carry_out".to_owned(),
                operand: None,
            });
        }
        let (assembly, links) = assembly(binding);
        Self {
            operands: binding
                .operands
                .iter()
                .zip(types)
                .map(|(operand, name)| operand_entry(operand, name))
                .collect(),
            parameters: parameters(binding),
            results,
            statement: binding.statement.iter().map(statement_part).collect(),
            assembly,
            links,
            carry: json!({ "reads": carry.reads, "writes": carry.writes, "is_borrow": carry.is_borrow }),
            effects: json!({
                "reads": effects.reads_memory,
                "writes": effects.writes_memory,
                "must_run": effects.must_run(),
                "convergent": effects.convergent,
                "asynchronous": effects.asynchronous,
                "diverges": effects.diverges,
            }),
            completion: json!(
                completion
                    .as_ref()
                    .map(|it| json!({ "fence": it.fence, "commit": it.commit, "wait": it.wait }))
            ),
        }
    }
}

fn statement_part(piece: &Piece) -> Part {
    match piece {
        Piece::Text(text) => Part::Text { text: text.clone() },
        Piece::Spelling => Part::Spelling,
        Piece::Operand(operand) => Part::Operand { operand: *operand },
    }
}

fn operand_entry(operand: &BoundOperand, value_type: &str) -> OperandEntry {
    let (value, space) = match operand.value {
        Value::Predicate => ("predicate", None),
        Value::Unsigned => ("unsigned", None),
        Value::Signed => ("signed", None),
        Value::Float => ("float", None),
        Value::Opaque(_) => ("opaque", None),
        Value::Address(space) => ("address", Some(space.as_str())),
    };
    let mut selectors = Vec::new();
    if operand.allowed.requires_selector {
        for pattern in &operand.allowed.selectors {
            selectors.extend(expand_selector(pattern));
        }
    }
    let bridge = match (operand.role, operand.bridge()) {
        (Role::Constant | Role::Sink, _) | (_, None) => None,
        (_, Some(Bridge::Predicate)) => Some("predicate"),
        (_, Some(Bridge::Byte)) => Some("byte"),
        (_, Some(Bridge::Halves)) => Some("halves"),
    };
    let run = |&(first, last, step): &(i64, i64, i64)| json!({ "first": first, "last": last, "step": step });
    OperandEntry {
        name: operand.name.clone(),
        role: match operand.role {
            Role::Input => "input",
            Role::Output => "output",
            Role::InputOutput => "input-output",
            Role::Accumulator => "accumulator",
            Role::Constant => "constant",
            Role::Sink => "sink",
        },
        value,
        value_type: value_type.to_owned(),
        space,
        bits: operand.bits,
        value_bits: operand.value_bits(),
        count: operand.count,
        vector: operand.vector,
        dereferenced: operand.dereferenced,
        bridge,
        range: operand.range.iter().map(run).collect(),
        range_text: describe_range(&operand.range),
        selectors,
    }
}

fn parameters(binding: &Binding) -> Vec<Parameter> {
    let parameter = |it: interface::Parameter| Parameter {
        subject: OperandOrCarry {
            name: it.name.to_ascii_lowercase(),
            operand: it.operand,
        },
        passing: match it.passing {
            Passing::Value => "value",
            Passing::Constant => "constant",
            Passing::Accumulator => "accumulator",
            Passing::Selector => "selector",
        },
    };
    Interface::new(binding)
        .parameters
        .into_iter()
        .map(parameter)
        .collect()
}

/// The links that are written come first, as LLVM and GCC want them.
fn assembly(binding: &Binding) -> (Vec<Part>, Vec<LinkEntry>) {
    let mut binding = binding.clone();
    for operand in binding
        .operands
        .iter_mut()
        .filter(|it| it.allowed.requires_selector)
    {
        // The template writes the selector that the caller picks.
        operand.modifiers.selector = Some(String::new());
    }
    let Assembly { text, links } = Assembly::of(&binding);
    let is_only_read =
        |&index: &usize| matches!(links[index].access, Access::Read | Access::Constant);
    let order = (0..links.len()).sorted_by_key(is_only_read).collect_vec();
    let part = |snippet: Snippet| match snippet {
        Snippet::Selector(_) => Some(Part::Selector),
        Snippet::Text(text) => Some(Part::Text { text }),
        Snippet::Spelling => Some(Part::Spelling),
        Snippet::Link(index) => order
            .iter()
            .position(|&it| it == index)
            .map(|link| Part::Link { link }),
        Snippet::Temporary(number) => Some(Part::Temporary { number }),
        Snippet::Guard => None,
    };
    let parts = text
        .into_iter()
        .filter_map(part)
        .coalesce(|one, next| match (one, next) {
            (Part::Text { text }, Part::Text { text: more }) => {
                Ok(Part::Text { text: text + &more })
            }
            pair => Err(pair),
        });
    (
        parts.collect(),
        order
            .iter()
            .map(|&index| link_entry(&links[index], &binding))
            .collect(),
    )
}

fn link_entry(link: &Link, binding: &Binding) -> LinkEntry {
    let (element, half) = match link.subject {
        Subject::Element(element) => (Some(element), None),
        Subject::LowHalf(element) => (Some(element), Some("low")),
        Subject::HighHalf(element) => (Some(element), Some("high")),
        Subject::Offset(_) | Subject::Carry | Subject::Guard => (None, None),
    };
    let is_float = element.is_some_and(|it| binding.operands[it.operand].value == Value::Float);
    LinkEntry {
        operand: element.map(|it| it.operand),
        element: element.map_or(0, |it| it.index),
        half,
        access: match link.access {
            Access::Constant => "constant",
            Access::Read => "read",
            Access::ReadApart => "read-apart",
            Access::Write => "write",
            Access::ReadWrite => "read-write",
        },
        bits: link.bits,
        constraint: match (link.bits, is_float) {
            (0, _) => 'n',
            (16, _) => 'h',
            (32, false) => 'r',
            (32, true) => 'f',
            (_, false) => 'l',
            (_, true) => 'd',
        },
    }
}
