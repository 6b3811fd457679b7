//! The value after a variable's `=`.

use crate::cursor::{Cursor, Tokens};
use crate::error::{Parsed, SyntaxError};
use crate::expression::{Constant, expression, integer_expression, is_constant_word};
use crate::lexer::{Lexer, Span, Token, TokenKind};

/// An initializer can hold millions of values, so the parser only finds its end.
/// [`Self::walk`] reads the values, and finds any error among them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Initializer<'a> {
    pub span: Span,
    /// The text from the start of the module up to the token after the initializer.
    text: &'a str,
    /// The number of lists around each value.
    levels: usize,
    has_fields: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InitializerPart<'a> {
    ListStart,
    /// The end of a list of `count` entries, which stands inside `level` others. Its span is that
    /// of the whole list.
    ListEnd {
        level: usize,
        count: u64,
    },
    Value {
        value: InitialValue<'a>,
        /// The `0xFF00` of `0xFF00(x)`, which picks one byte of `x`.
        mask: Option<u64>,
    },
    /// A property of a texture, a sampler or a surface: `filter_mode = nearest`.
    Field {
        name: Token<'a>,
        value: Span,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InitialValue<'a> {
    Constant(Constant),
    /// The address `name` or `generic(name)`, perhaps with an offset.
    Address {
        name: Token<'a>,
        is_generic: bool,
        offset: Option<Constant>,
    },
}

impl<'a> Initializer<'a> {
    /// Goes to the end of the initializer that comes next.
    pub(crate) fn skip(
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        text: &'a str,
        levels: usize,
        has_fields: bool,
    ) -> Self {
        let (start, mut depth) = (cursor.span(), 0usize);
        while let Some(token) = cursor.peek() {
            match token.kind {
                TokenKind::Mark(b';') => break,
                TokenKind::Mark(b',') if depth == 0 => break,
                TokenKind::Mark(b'{') => depth += 1,
                TokenKind::Mark(b'}') => depth = depth.saturating_sub(1),
                _ => {}
            }
            cursor.take();
        }
        let (span, text) = (cursor.since(start), &text[..cursor.span().end]);
        Self {
            span,
            text,
            levels,
            has_fields,
        }
    }

    /// Gives each part to `visit` with its span, in order, and stops at the first error of either.
    pub fn walk<E: From<SyntaxError>>(
        &self,
        mut visit: impl FnMut(Span, InitializerPart<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        let cursor = &mut Cursor::new(Lexer::at(self.text, self.span.start), self.span);
        if self.has_fields {
            walk_fields(cursor, &mut visit)?;
        } else {
            self.walk_lists(cursor, &mut visit)?;
        }
        if cursor.span().start < self.span.end {
            cursor.expect_end("`,` or `;` before this")?;
        }
        Ok(())
    }

    fn walk_lists<E: From<SyntaxError>>(
        &self,
        cursor: &mut Cursor<'a, Lexer<'a>>,
        visit: &mut impl FnMut(Span, InitializerPart<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        // Each open list has its brace here, and the number of its entries so far.
        let mut lists: Vec<(Span, u64)> = Vec::new();
        loop {
            let start = cursor.span();
            if lists.len() < self.levels {
                cursor.expect(b'{', "a list in braces")?;
                visit(start, InitializerPart::ListStart)?;
                lists.push((start, 0));
            } else {
                let part = value(cursor)?;
                visit(cursor.since(start), part)?;
            }
            while let Some(&(brace, count)) = lists.last()
                && cursor.eat(b'}')
            {
                lists.pop();
                let level = lists.len();
                visit(
                    cursor.since(brace),
                    InitializerPart::ListEnd { level, count },
                )?;
            }
            let Some((_, count)) = lists.last_mut() else {
                return Ok(());
            };
            if *count > 0 {
                cursor.expect(b',', "`,` or `}`")?;
            }
            *count += 1;
        }
    }
}

fn walk_fields<'a, E: From<SyntaxError>>(
    cursor: &mut Cursor<'a, Lexer<'a>>,
    visit: &mut impl FnMut(Span, InitializerPart<'a>) -> Result<(), E>,
) -> Result<(), E> {
    cursor.expect(b'{', "`{`")?;
    loop {
        let name = cursor.name()?;
        cursor.expect(b'=', "`=`")?;
        let start = cursor.span();
        if cursor.take_kind(TokenKind::Word).is_none() {
            expression(cursor, &[])?;
        }
        let value = cursor.since(start);
        visit(
            cursor.since(name.span()),
            InitializerPart::Field { name, value },
        )?;
        if !cursor.eat(b',') {
            return Ok(cursor.expect(b'}', "`,` or `}`")?);
        }
    }
}

fn value<'a>(cursor: &mut Cursor<'a, Lexer<'a>>) -> Parsed<InitializerPart<'a>> {
    let is_hex = |token: Token<'_>| token.text.starts_with("0x") || token.text.starts_with("0X");
    let mut mask = None;
    if cursor.peek().is_some_and(is_hex) && cursor.second_is(b'(') {
        mask = Some(cursor.number()?);
        cursor.take();
    }
    let value = match cursor.peek() {
        Some(word) if word.kind == TokenKind::Word && !is_constant_word(word.text, &[]) => {
            address(cursor)?
        }
        _ if mask.is_some() => InitialValue::Constant(integer_expression(cursor, &[])?),
        _ => InitialValue::Constant(expression(cursor, &[])?),
    };
    if mask.is_some() {
        cursor.expect(b')', "`)`")?;
    }
    Ok(InitializerPart::Value { value, mask })
}

fn address<'a>(cursor: &mut Cursor<'a, Lexer<'a>>) -> Parsed<InitialValue<'a>> {
    let is_generic = cursor.second_is(b'(') && cursor.eat_word("generic") && cursor.eat(b'(');
    let name = cursor.name()?;
    if is_generic {
        cursor.expect(b')', "`)`")?;
    }
    let mut offset = None;
    if cursor.eat(b'+') {
        offset = Some(integer_expression(cursor, &[])?);
    }
    Ok(InitialValue::Address {
        name,
        is_generic,
        offset,
    })
}
