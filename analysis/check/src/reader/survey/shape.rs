//! A statement's operands, reduced to what tells forms and floors apart.

use ptxgen_isa_model::Symbol;

use crate::reader::operands::{Operands, Value};
use crate::reader::variable::Role;

/// The statements of one spelling and shape make one use, and are given one form.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Shape<'a> {
    arrangement: String,
    elements: Vec<Element>,
    selectors: Vec<&'a str>,
}

#[derive(PartialEq, Eq, Hash)]
enum Element {
    Register { bits: u16 },
    Constant(Option<u16>),
    Sink,
    Symbol(Symbol),
    Undeclared,
    List,
}

impl<'a> Shape<'a> {
    pub fn of(operands: &Operands<'a>) -> Self {
        Self {
            arrangement: operands.arrangement(),
            elements: operands
                .terms
                .iter()
                .map(|term| element(term.value))
                .collect(),
            selectors: operands.address_selectors(),
        }
    }
}

fn element(value: Value<'_>) -> Element {
    match value {
        Value::Register(held) => Element::Register { bits: held.bits },
        Value::Constant(_) => Element::Constant(value.small_integer()),
        Value::Sink => Element::Sink,
        Value::Variable(_, None | Some(Role::KernelInput)) | Value::Handle(_) => {
            Element::Symbol(Symbol::Variable)
        }
        Value::Variable(..) => Element::Symbol(Symbol::FunctionParameter),
        Value::Symbol(symbol) => Element::Symbol(symbol),
        Value::Special(_) => Element::Symbol(Symbol::SpecialRegister),
        Value::Undeclared | Value::Unknown => Element::Undeclared,
        Value::List => Element::List,
    }
}
