//! A statement's operands, with what each name was declared as in place of the name.

use ptxgen_binding::space::Space;
use ptxgen_isa_model::Symbol;
use ptxgen_syntax::{Constant, Handle, Type};

use super::variable::Role;

/// The mark that stands in a skeleton for `array[index]`, which is both an address and what is stored there.
pub(crate) const INDEXED: char = '@';

/// The two ways to name each element of a vector.
const COMPONENTS: [&str; 2] = ["xyzw", "rgba"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Value<'a> {
    Register(Type),
    Constant(Constant),
    Sink,
    Variable(Space, Option<Role>),
    Handle(Handle),
    Symbol(Symbol),
    /// A name that starts with `%` and has no declaration so far.
    Special(&'a str),
    /// Any other name with no declaration so far, as a label further down has none.
    Undeclared,
    /// A call's arguments or results.
    List,
    /// Something of which nothing is known, so that it fits anywhere.
    Unknown,
}

/// One register, constant or name, and how it is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Term<'a> {
    pub value: Value<'a>,
    /// The index of its operand in the skeleton. The elements of a vector share one.
    pub operand: u32,
    pub in_vector: bool,
    /// The sign is `!` or `-`.
    pub sign: Option<char>,
    /// The selector, without its dot.
    pub selector: Option<&'a str>,
    pub has_offset: bool,
    /// The term's place in the operand list of an `asm` statement.
    pub asm_operand: Option<u16>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Operands<'a> {
    /// The operand list with a `#` for each operand, even for a vector: `#|#,[#,#]`.
    pub skeleton: String,
    pub terms: Vec<Term<'a>>,
}

impl Value<'_> {
    /// The value of an integer that is small enough for a floor to depend on it.
    pub fn small_integer(self) -> Option<u16> {
        match self {
            Self::Constant(Constant::Integer(value @ 0..=256)) => value.try_into().ok(),
            _ => None,
        }
    }
}

impl<'a> Operands<'a> {
    /// The terms of each operand.
    pub fn groups(&self) -> impl Iterator<Item = &[Term<'a>]> {
        self.terms.chunk_by(|a, b| a.operand == b.operand)
    }

    /// Each operand's terms, after the marks that stand before the operand in the skeleton.
    fn marked_groups(&self) -> impl Iterator<Item = (&str, &[Term<'a>])> {
        let groups = self.groups().chain([&[][..]]);
        self.skeleton.split(['#', INDEXED]).zip(groups)
    }

    /// The operand list with a `#` for each term, and no braces around a single one: `{#,#}|#,[#]`.
    pub fn arrangement(&self) -> String {
        let mut arrangement = String::new();
        for (marks, terms) in self.marked_groups() {
            arrangement += marks;
            match terms.len() {
                0 => {}
                1 => arrangement.push('#'),
                count => arrangement += &format!("{{#{}}}", ",#".repeat(count - 1)),
            }
        }
        arrangement
    }

    /// The suffixes that follow an address, such as `unified`.
    pub fn address_selectors(&self) -> Vec<&'a str> {
        let addresses = self
            .marked_groups()
            .filter(|(marks, _)| marks.ends_with('['));
        let terms = addresses.flat_map(|(_, terms)| terms);
        terms.filter_map(|term| term.selector).collect()
    }
}

/// The index of a vector's element, given its name.
pub(crate) fn component(selector: &str) -> Option<usize> {
    if selector.len() != 1 {
        return None;
    }
    COMPONENTS.iter().find_map(|names| names.find(selector))
}
