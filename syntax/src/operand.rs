//! The operands of an instruction.
//!
//! The readers of an operand are inlined, since their results are large and slow to copy.

use crate::cursor::{Cursor, Tokens};
use crate::error::{ErrorKind, Parsed};
use crate::expression::{Constant, expression, integer_expression, is_constant_word};
use crate::inline::AsmOperand;
use crate::lexer::{Span, Token, TokenKind};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Operand<'a> {
    pub span: Span,
    pub kind: OperandKind<'a>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OperandKind<'a> {
    Name(Name<'a>),
    Constant(Constant),
    /// Names and constants in braces: `{%r1, 0}`.
    Vector(Vec<Operand<'a>>),
    /// An address has one part, as in `[%rd1+8]`, or several, as in `[map, {x, y}]`.
    Address {
        parts: Vec<Operand<'a>>,
        /// The word after the bracket, without its dot: `unified`.
        suffix: Option<&'a str>,
    },
    /// The two results in `%r1|%p1`.
    Pair(Box<[Operand<'a>; 2]>),
    /// An array and an index: `table[%r1+2]`.
    Element(Box<[Operand<'a>; 2]>),
    /// The results or the arguments of a call, which stand in parentheses.
    List(Vec<Operand<'a>>),
}

/// A use of a register, a special register, a variable, a function, a label or the sink `_`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Name<'a> {
    /// The name alone: `%tid`.
    pub text: &'a str,
    /// The name with any selector that touches it: `%tid.x`.
    pub word: Token<'a>,
    pub sign: Option<Sign>,
    /// The selector, without its dot: `x`.
    pub selector: Option<&'a str>,
    /// The integer that is added in `name+8`.
    pub offset: Option<Constant>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sign {
    Not,
    Minus,
}

impl<'a> Name<'a> {
    pub(crate) fn new(word: Token<'a>) -> Self {
        let dot = word.text.bytes().position(|byte| byte == b'.');
        Self {
            text: dot.map_or(word.text, |dot| &word.text[..dot]),
            word,
            sign: None,
            selector: dot.map(|dot| &word.text[dot + 1..]),
            offset: None,
        }
    }
}

impl<'a> Operand<'a> {
    /// The name, if the operand is just one.
    pub fn name(&self) -> Option<&Name<'a>> {
        match &self.kind {
            OperandKind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The operands that stand directly inside this one.
    pub fn parts(&self) -> &[Self] {
        match &self.kind {
            OperandKind::Name(_) | OperandKind::Constant(_) => &[],
            OperandKind::Vector(parts)
            | OperandKind::Address { parts, .. }
            | OperandKind::List(parts) => parts,
            OperandKind::Pair(parts) | OperandKind::Element(parts) => &parts[..],
        }
    }

    /// Every name in the operand, in order.
    pub fn names(&self) -> Vec<&Name<'a>> {
        let inner = self.parts().iter().flat_map(Self::names);
        self.name().into_iter().chain(inner).collect()
    }
}

/// Reads the operands of any instruction but `call` into `operands`.
pub(crate) fn read_operands<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    asm_operands: &[AsmOperand],
    operands: &mut Vec<Operand<'a>>,
) -> Parsed<()> {
    while cursor.peek().is_some() {
        if !operands.is_empty() {
            cursor.expect(b',', "`,` or `;` before this")?;
        }
        if cursor.is_at(b'[') {
            operands.push(address(cursor, asm_operands)?);
            continue;
        }
        operands.push(operand(cursor, asm_operands)?);
        if cursor.eat(b'|') {
            let second = operand(cursor, asm_operands)?;
            if let Some(first) = operands.pop() {
                operands.push(Operand {
                    span: cursor.since(first.span),
                    kind: OperandKind::Pair(Box::new([first, second])),
                });
            }
        }
    }
    Ok(())
}

fn address<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    asm_operands: &[AsmOperand],
) -> Parsed<Operand<'a>> {
    let start = cursor.span();
    cursor.take();
    let mut parts = vec![operand(cursor, asm_operands)?];
    let suffix = cursor.keep(|cursor| {
        if cursor.is_at(b'-') {
            return Err(ErrorKind::NegativeOffset.at(cursor.span()));
        }
        let has_offset = parts[0].name().is_some_and(|base| base.offset.is_some());
        while !has_offset && cursor.eat(b',') {
            parts.push(operand(cursor, asm_operands)?);
        }
        cursor.expect(b']', "`]`")?;
        Ok(selector(cursor))
    });
    let suffix = suffix.flatten();
    Ok(Operand {
        span: cursor.since(start),
        kind: OperandKind::Address { parts, suffix },
    })
}

/// Reads a vector, an element of an array, or a term with its offset.
#[inline(always)]
fn operand<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    asm_operands: &[AsmOperand],
) -> Parsed<Operand<'a>> {
    let start = cursor.span();
    let kind = if cursor.eat(b'{') {
        let elements = cursor.list(|cursor| term(cursor, asm_operands));
        cursor.keep(|cursor| cursor.expect(b'}', "`,` or `}`"));
        OperandKind::Vector(elements)
    } else {
        let mut first = term(cursor, asm_operands)?;
        if first.name().is_none() || !cursor.eat(b'[') {
            add_offset(&mut first, cursor, asm_operands);
            return Ok(first);
        }
        let mut index = term(cursor, asm_operands)?;
        add_offset(&mut index, cursor, asm_operands);
        cursor.keep(|cursor| cursor.expect(b']', "`]`"));
        OperandKind::Element(Box::new([first, index]))
    };
    let span = cursor.since(start);
    Ok(Operand { span, kind })
}

fn add_offset<'a>(
    term: &mut Operand<'a>,
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    asm_operands: &[AsmOperand],
) {
    if let OperandKind::Name(name) = &mut term.kind
        && cursor.eat(b'+')
    {
        name.offset = cursor.keep(|cursor| integer_expression(cursor, asm_operands));
        term.span = cursor.since(term.span);
    }
}

/// Reads a constant, or a name with its sign and its selector.
#[inline(always)]
pub(crate) fn term<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    asm_operands: &[AsmOperand],
) -> Parsed<Operand<'a>> {
    let start = cursor.span();
    let sign = match cursor.peek().map(|token| token.kind) {
        Some(TokenKind::Mark(b'!')) => Some(Sign::Not),
        Some(TokenKind::Mark(b'-')) => Some(Sign::Minus),
        _ => None,
    };
    let word = if sign.is_some() {
        cursor.peek_second()
    } else {
        cursor.peek()
    };
    let kind = match word {
        Some(word)
            if word.kind == TokenKind::Word && !is_constant_word(word.text, asm_operands) =>
        {
            if sign.is_some() {
                cursor.take();
            }
            cursor.take();
            let name = Name::new(word);
            let selector = name.selector.or_else(|| selector(cursor));
            OperandKind::Name(Name {
                sign,
                selector,
                ..name
            })
        }
        _ => OperandKind::Constant(expression(cursor, asm_operands)?),
    };
    let span = cursor.since(start);
    Ok(Operand { span, kind })
}

fn selector<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Option<&'a str> {
    Some(&cursor.take_kind(TokenKind::Dotted)?.text[1..])
}
