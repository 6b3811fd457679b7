//! An instruction, and the operands of a call.

use std::borrow::Cow;

use crate::cursor::{Cursor, Tokens};
use crate::error::Parsed;
use crate::inline::AsmOperand;
use crate::lexer::Span;
use crate::operand::{Name, Operand, OperandKind, read_operands, term};
use crate::spelling::SpellingRef;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Instruction<'a> {
    pub guard: Option<Guard<'a>>,
    /// The opcode and the qualifiers, without any blanks between them.
    pub spelling: Cow<'a, str>,
    pub spelling_span: Span,
    pub operands: Vec<Operand<'a>>,
}

/// The `@%p1` or `@!%p1` before an instruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Guard<'a> {
    pub predicate: Name<'a>,
    pub is_negated: bool,
}

/// The operands of `call (results), callee, (arguments), targets`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Call<'i, 'a> {
    pub results: &'i [Operand<'a>],
    pub callee: &'i Operand<'a>,
    pub arguments: &'i [Operand<'a>],
    /// The prototype or the list of functions that describes an indirect call.
    pub targets: Option<&'i Operand<'a>>,
}

impl<'a> Instruction<'a> {
    pub fn spelling(&self) -> SpellingRef<'_> {
        SpellingRef::new(&self.spelling)
    }

    fn is_call(&self) -> bool {
        self.spelling == "call" || self.spelling.starts_with("call.")
    }

    /// The operands by their roles, if the instruction is a `call`.
    pub fn call(&self) -> Option<Call<'_, 'a>> {
        if !self.is_call() {
            return None;
        }
        let (results, rest) = leading_list(&self.operands);
        let (callee, rest) = rest.split_first()?;
        let (arguments, rest) = leading_list(rest);
        Some(Call {
            results,
            callee,
            arguments,
            targets: rest.first(),
        })
    }

    pub(crate) fn read_operands(
        &mut self,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        asm_operands: &[AsmOperand],
    ) -> Parsed<()> {
        if !self.is_call() {
            return read_operands(cursor, asm_operands, &mut self.operands);
        }
        if cursor.is_at(b'(') {
            self.operands.push(list(cursor, asm_operands)?);
            cursor.expect(b',', "`,`")?;
        }
        self.operands.push(term(cursor, asm_operands)?);
        if cursor.second_is(b'(') && cursor.eat(b',') {
            self.operands.push(list(cursor, asm_operands)?);
        }
        if cursor.eat(b',') {
            self.operands.push(term(cursor, asm_operands)?);
        }
        cursor.expect_end("`;` before this")
    }
}

/// The contents of the first operand if that is a list, and the operands that are left.
fn leading_list<'i, 'a>(operands: &'i [Operand<'a>]) -> (&'i [Operand<'a>], &'i [Operand<'a>]) {
    match operands {
        [first, rest @ ..] if matches!(first.kind, OperandKind::List(_)) => (first.parts(), rest),
        _ => (&[], operands),
    }
}

fn list<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    asm_operands: &[AsmOperand],
) -> Parsed<Operand<'a>> {
    let start = cursor.span();
    let kind = OperandKind::List(cursor.parenthesized(|cursor| term(cursor, asm_operands))?);
    let span = cursor.since(start);
    Ok(Operand { span, kind })
}
