//! A place in a run of tokens, with the small steps that each parser takes.

use super::constant::integer;
use super::lexer::{Kind, Token};
use super::problem::{Parsed, Problem};

/// Words that look like names and are not.
const KEYWORDS: [&str; 3] = ["WARP_SZ", "function_name", "inlined_at"];

pub(super) trait Tokens<'a>: Iterator<Item = Token<'a>> + Clone {}

impl<'a, I: Iterator<Item = Token<'a>> + Clone> Tokens<'a> for I {}

#[derive(Clone)]
pub(super) struct Cursor<'a, I> {
    next: Option<Token<'a>>,
    later: I,
    /// Where the last token that was taken starts.
    last_offset: usize,
}

impl<'a, I: Tokens<'a>> Cursor<'a, I> {
    /// `offset` is the place to blame if there are no tokens.
    pub fn new(mut tokens: I, offset: usize) -> Self {
        Self {
            next: tokens.next(),
            later: tokens,
            last_offset: offset,
        }
    }

    pub fn peek(&self) -> Option<Token<'a>> {
        self.next
    }

    /// The token after the next.
    pub fn peek_second(&self) -> Option<Token<'a>> {
        self.later.clone().next()
    }

    pub fn is_at(&self, mark: u8) -> bool {
        self.next.is_some_and(|token| token.is(mark))
    }

    /// Where the next token starts, or else the last.
    pub fn offset(&self) -> usize {
        self.next.map_or(self.last_offset, |token| token.offset)
    }

    pub fn take(&mut self) -> Option<Token<'a>> {
        self.last_offset = self.offset();
        std::mem::replace(&mut self.next, self.later.next())
    }

    pub fn take_kind(&mut self, kind: Kind) -> Option<Token<'a>> {
        self.next.filter(|token| token.kind == kind)?;
        self.take()
    }

    pub fn take_one_of(&mut self, words: &[&str]) -> Option<Token<'a>> {
        self.next.filter(|token| words.contains(&token.text))?;
        self.take()
    }

    pub fn eat(&mut self, mark: u8) -> bool {
        self.take_kind(Kind::Mark(mark)).is_some()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.take_one_of(&[word]).is_some()
    }

    pub fn fail<T>(&self, message: &'static str) -> Parsed<T> {
        Err(Problem::syntax(self.offset(), message))
    }

    pub fn expect(&mut self, mark: u8, message: &'static str) -> Parsed<()> {
        if self.eat(mark) {
            Ok(())
        } else {
            self.fail(message)
        }
    }

    pub fn expect_end(&self, message: &'static str) -> Parsed<()> {
        match self.next {
            None => Ok(()),
            Some(_) => self.fail(message),
        }
    }

    /// A list in parentheses, if one comes next.
    pub fn parenthesized<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut list = Vec::new();
        if !self.eat(b'(') {
            return Ok(list);
        }
        while !self.eat(b')') {
            if !list.is_empty() {
                self.expect(b',', "expected `,` or `)`")?;
            }
            list.push(item(self)?);
        }
        Ok(list)
    }

    /// A name that can be declared.
    pub fn name(&mut self) -> Parsed<Token<'a>> {
        match self.next {
            Some(token) if token.kind == Kind::Word && is_name(token.text) => {
                self.take();
                Ok(token)
            }
            _ => self.fail("expected a name"),
        }
    }

    /// A whole number with no sign and no operator.
    pub fn number(&mut self) -> Parsed<u64> {
        let number = self.next.filter(|token| token.kind == Kind::Number);
        let Some(value) = number.and_then(|token| integer(token.text)) else {
            return self.fail("expected a whole number");
        };
        self.take();
        Ok(value)
    }
}

pub(super) fn is_name(word: &str) -> bool {
    !matches!(word, "_" | "$") && !word.contains(['.', ':']) && !KEYWORDS.contains(&word)
}
