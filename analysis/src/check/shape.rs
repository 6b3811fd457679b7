//! Picks the forms of a spelling that a statement's operands fit.

use itertools::Itertools;
use ptxgen_isa_model::layout::{Brackets, Layout, Node, Separator};
use ptxgen_isa_model::{Form, Operand, OperandKind, Signature, Symbol, Usage};

use crate::reader::{Element, Shape};

/// A signature in the notation of [`Shape::layout`].
pub fn layout(signature: &Signature) -> String {
    plain_layout(&signature.tree(), &signature.operands)
}

/// It has no offsets, and no braces around a single register.
fn plain_layout(layout: &Layout, operands: &[Operand]) -> String {
    let mut text = String::new();
    let mut nodes = layout.0.iter();
    while let Some(node) = nodes.next() {
        match node {
            Node::Operand(index) => text += &plain_operand(&operands[*index]),
            Node::Separator(Separator::Plus) => {
                let _offset = nodes.next();
            }
            Node::Separator(separator) => text += separator.as_str().trim_end(),
            Node::Enclosed(Brackets::Curly, inner) if inner.0.len() == 1 => {
                text += &plain_layout(inner, operands);
            }
            Node::Enclosed(brackets, inner) => {
                let (open, close) = brackets.pair();
                text.extend([open, &plain_layout(inner, operands), close]);
            }
        }
    }
    text
}

fn plain_operand(operand: &Operand) -> String {
    match width(operand) {
        1 => "#".to_owned(),
        registers => format!("{{{}}}", vec!["#"; registers].join(",")),
    }
}

/// The number of elements that stand for an operand in a statement.
fn width(operand: &Operand) -> usize {
    if operand.kind() == OperandKind::Sink {
        1
    } else {
        operand.count.into()
    }
}

/// The forms that fit best. Types are left to ptxas: they only choose among forms of one layout.
pub(super) fn fitting<'a>(forms: &[&'a Form], shape: &Shape<'_>) -> Vec<&'a Form> {
    let exact = forms
        .iter()
        .copied()
        .filter(|form| layout(&form.signature) == shape.layout);
    let exact = exact.min_set_by_key(|form| {
        elements(form, shape)
            .map(|(operand, given)| misfit(operand, given))
            .sum::<u32>()
    });
    if !exact.is_empty() {
        return exact;
    }
    let loose = without_coordinates(&shape.layout);
    forms
        .iter()
        .copied()
        .filter(|form| without_coordinates(&layout(&form.signature)) == loose)
        .collect()
}

/// Each of a statement's elements after the operand that it is, or is a register of.
pub(super) fn elements<'a>(
    form: &'a Form,
    shape: &'a Shape<'_>,
) -> impl Iterator<Item = (&'a Operand, Element)> {
    let operands = form
        .signature
        .operands
        .iter()
        .flat_map(|operand| std::iter::repeat_n(operand, width(operand)));
    operands.zip(shape.elements.iter().copied())
}

/// ptxas takes more coordinates than a texture or a surface has.
fn without_coordinates(layout: &str) -> String {
    let collapsed = |part: &str| match part
        .strip_suffix('}')
        .and_then(|rest| rest.rsplit_once('{'))
    {
        Some((before, _)) => format!("{before}#"),
        None => part.to_owned(),
    };
    let mut parts = layout.split(']').map(str::to_owned).collect_vec();
    let in_brackets = parts.len() - 1;
    for part in &mut parts[..in_brackets] {
        *part = collapsed(part);
    }
    parts.join("]")
}

fn misfit(operand: &Operand, given: Element) -> u32 {
    const WRONG_KIND: u32 = 1000;
    let unless = |fits: bool| if fits { 0 } else { WRONG_KIND };
    match given {
        Element::Register { bits }
            if operand.is_register() && (bits == 1) == (operand.bits == 1) =>
        {
            (bits != operand.bits).into()
        }
        Element::Register { .. } => WRONG_KIND,
        // A constant stands for a number sooner than for a predicate, and for either width of one.
        Element::Constant(_) => {
            unless(operand.immediate != Usage::Never) + u32::from(operand.bits == 1)
        }
        Element::Sink => unless(operand.sink != Usage::Never),
        Element::Symbol(symbol) if operand.symbol == Some(symbol) => 0,
        Element::Symbol(Symbol::Variable | Symbol::FunctionParameter)
            if operand.space.is_some() =>
        {
            1
        }
        Element::Symbol(_) => 2 + unless(operand.symbol.is_some()),
        Element::Undeclared | Element::Parenthesized => 0,
    }
}
