//! Picks the forms of a spelling that a statement's operands fit.

use itertools::Itertools;
use ptxgen_isa_model::{Form, Operand, Signature, Symbol, Usage};

use crate::reader::{Element, Shape};

/// A signature in the notation of [`Shape::layout`].
pub fn layout(signature: &Signature) -> String {
    signature
        .render(|_, _, _| "#".to_owned())
        .replace('_', "#")
        .replace("{#}", "#")
        .replace(' ', "")
        .replace("#+#", "#")
}

/// The forms that fit best. Types are left to ptxas: they only choose among forms of one layout.
pub(super) fn fitting<'a>(forms: &[&'a Form], shape: &Shape<'_>) -> Vec<&'a Form> {
    let exact = forms
        .iter()
        .copied()
        .filter(|form| layout(&form.signature) == shape.layout);
    let exact = exact.min_set_by_key(|form| {
        elements(form, shape)
            .map(|(own, given)| misfit(own, given))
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
    let width = |operand: &Operand| {
        if operand.sink == Usage::Must {
            1
        } else {
            operand.count.into()
        }
    };
    let operands = form
        .signature
        .operands
        .iter()
        .flat_map(move |operand| std::iter::repeat_n(operand, width(operand)));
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
    layout
        .split(']')
        .with_position()
        .map(|(place, part)| match place.is_last() {
            true => part.to_owned(),
            false => collapsed(part),
        })
        .join("]")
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
