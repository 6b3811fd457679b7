//! A statement's operands, reduced to what tells forms and floors apart.

use ptxgen_isa_model::Symbol;

use super::constant::Constant;
use super::operands::{Arguments, INDEXED, Term, Value};
use super::variable::Role;

/// Larger constants are not told apart, so that a module has few distinct shapes.
const MAX_CONSTANT: u16 = 256;

/// One register, constant or name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Element {
    /// `bits` is 1 for a predicate.
    Register {
        bits: u16,
    },
    /// With its value, if that is a small whole number.
    Constant(Option<u16>),
    Sink,
    Symbol(Symbol),
    /// A name with no declaration so far, such as a label further down.
    Undeclared,
    /// A call's arguments or results.
    Parenthesized,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Shape<'a> {
    /// The operand list with a `#` for each element, and no braces around a single one:
    /// `{#,#}|#,[#]`.
    pub layout: String,
    pub elements: Vec<Element>,
    /// The suffixes that follow an address, such as `unified`.
    pub selectors: Vec<&'a str>,
}

impl Element {
    pub(crate) fn of(value: Value<'_>) -> Self {
        match value {
            Value::Register(held) => Self::Register { bits: held.bits },
            Value::Constant(Constant::Integer(value)) => {
                Self::Constant(value.try_into().ok().filter(|&it| it <= MAX_CONSTANT))
            }
            Value::Constant(_) => Self::Constant(None),
            Value::Sink => Self::Sink,
            Value::Variable(_, None | Some(Role::KernelInput)) | Value::Handle(_) => {
                Self::Symbol(Symbol::Variable)
            }
            Value::Variable(..) => Self::Symbol(Symbol::FunctionParameter),
            Value::Symbol(symbol) => Self::Symbol(symbol),
            Value::Special(_) => Self::Symbol(Symbol::SpecialRegister),
            Value::Undeclared | Value::Unknown => Self::Undeclared,
            Value::List => Self::Parenthesized,
        }
    }
}

impl<'a> Shape<'a> {
    pub(super) fn of(arguments: &Arguments<'a>) -> Self {
        let (mut shape, mut operands) = (Self::default(), arguments.operands());
        for mark in arguments.skeleton.chars() {
            if mark != '#' && mark != INDEXED {
                shape.layout.push(mark);
                continue;
            }
            let terms = operands.next().unwrap_or_default();
            if shape.layout.ends_with('[') {
                let selectors = terms.iter().filter_map(|term| term.selector);
                shape.selectors.extend(selectors);
            }
            match terms.len() {
                0 | 1 => shape.layout.push('#'),
                count => shape.layout += &format!("{{#{}}}", ",#".repeat(count - 1)),
            }
            let element = |term: &Term<'_>| Element::of(term.value);
            shape.elements.extend(terms.iter().map(element));
        }
        shape
    }
}
