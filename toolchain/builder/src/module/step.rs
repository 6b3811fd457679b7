//! An instruction in its place in a module.

use std::fmt;

use ptxgen_syntax::{Constant, Instruction, Location, Operand, OperandKind, Span, Type};

use super::authors::Author;

pub(super) struct Step<'a> {
    /// The text of the whole module.
    pub module: &'a str,
    pub span: Span,
    pub instruction: Instruction<'a>,
    pub author: Author,
    /// The last `.loc` before the instruction in its function.
    pub location: Option<Location>,
}

/// One name or one constant among an instruction's operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Term<'a> {
    pub text: &'a str,
    pub constant: Option<Constant>,
}

impl<'a> Step<'a> {
    pub fn spelling(&self) -> &str {
        &self.instruction.spelling
    }

    pub fn opcode(&self) -> &str {
        self.instruction.spelling().opcode()
    }

    /// The qualifiers, without their dots.
    pub fn qualifiers(&self) -> impl Iterator<Item = &str> {
        self.instruction.spelling().qualifier_names()
    }

    /// Whether the instruction has a qualifier. One such as `param::func` counts as `param`.
    pub fn has(&self, qualifier: &str) -> bool {
        let mut qualifiers = self.qualifiers();
        qualifiers.any(|found| found.split("::").next() == Some(qualifier))
    }

    /// The type that the spelling ends with.
    pub fn data_type(&self) -> Option<Type> {
        Type::named(self.qualifiers().last()?)
    }

    pub fn is_64_bit(&self) -> bool {
        self.data_type().is_some_and(|data| data.bits == 64)
    }

    pub fn is_atomic(&self) -> bool {
        matches!(self.opcode(), "atom" | "red")
    }

    /// The instruction after its guard. A correction replaces this, so that any guard stays.
    pub fn unguarded_span(&self) -> Span {
        Span::new(self.instruction.spelling_span.start, self.span.end)
    }

    /// The names and constants in all operands, in order, without the offsets of addresses.
    pub fn terms(&self) -> Vec<Term<'a>> {
        self.terms_in(&self.instruction.operands)
    }

    /// The terms of the first operand, which the instruction may write unless that is an address.
    pub fn results(&self) -> Vec<Term<'a>> {
        match &self.instruction.operands[..] {
            [first, ..] if !is_address(first) => self.terms_in(std::slice::from_ref(first)),
            _ => Vec::new(),
        }
    }

    /// The base and the offset of each address.
    pub fn addresses(&self) -> impl Iterator<Item = (&'a str, i64)> {
        let addresses = self.instruction.operands.iter().filter(|it| is_address(it));
        addresses.filter_map(|address| {
            let base = address.parts().first()?.name()?;
            match base.offset {
                None => Some((base.text, 0)),
                Some(Constant::Integer(offset)) => Some((base.text, offset)),
                Some(_) => None,
            }
        })
    }

    /// The function or the register that a `call` goes to.
    pub fn callee(&self) -> Option<&'a str> {
        Some(self.instruction.call()?.callee.name()?.text)
    }

    pub fn terms_in(&self, operands: &[Operand<'a>]) -> Vec<Term<'a>> {
        let mut terms = Vec::new();
        for operand in operands {
            let written = &self.module[operand.span.range()];
            let (text, constant) = match operand.kind {
                OperandKind::Name(name) if name.sign.is_none() => (name.word.text, None),
                OperandKind::Name(_) => (written, None),
                OperandKind::Constant(constant) => (written, Some(constant)),
                _ => {
                    terms.extend(self.terms_in(operand.parts()));
                    continue;
                }
            };
            terms.push(Term { text, constant });
        }
        terms
    }
}

fn is_address(operand: &Operand<'_>) -> bool {
    matches!(operand.kind, OperandKind::Address { .. })
}

impl Term<'_> {
    pub fn integer(self) -> Option<i64> {
        match self.constant? {
            Constant::Integer(value) => Some(value),
            _ => None,
        }
    }
}

impl fmt::Display for Term<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text)
    }
}
