//! A place in a run of tokens, with the small steps that each part of the grammar takes.

use crate::error::{ErrorKind, Parsed, SyntaxError};
use crate::lexer::{Span, Token, TokenKind};

/// Words that look like names and are not.
const KEYWORDS: [&str; 3] = ["WARP_SZ", "function_name", "inlined_at"];

pub(crate) trait Tokens<'a>: Iterator<Item = Token<'a>> + Clone {}

impl<'a, I: Iterator<Item = Token<'a>> + Clone> Tokens<'a> for I {}

pub(crate) struct Cursor<'a, I> {
    next: Option<Token<'a>>,
    later: I,
    /// The last token that was taken.
    last: Span,
    /// The first error that was passed to [`Self::keep`].
    pub error: Option<SyntaxError>,
}

impl<'a, I: Tokens<'a>> Cursor<'a, I> {
    /// `before` is the place to blame if there are no tokens.
    pub fn new(mut tokens: I, before: Span) -> Self {
        Self {
            next: tokens.next(),
            later: tokens,
            last: before,
            error: None,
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

    pub fn second_is(&self, mark: u8) -> bool {
        self.peek_second().is_some_and(|token| token.is(mark))
    }

    /// The span of the next token, or else of the last.
    pub fn span(&self) -> Span {
        self.next.map_or(self.last, |token| token.span())
    }

    /// The span from `first` to the last token that was taken.
    pub fn since(&self, first: Span) -> Span {
        Span::new(first.start, self.last.end.max(first.start))
    }

    pub fn take(&mut self) -> Option<Token<'a>> {
        self.last = self.next?.span();
        std::mem::replace(&mut self.next, self.later.next())
    }

    pub fn take_kind(&mut self, kind: TokenKind) -> Option<Token<'a>> {
        self.next.filter(|token| token.kind == kind)?;
        self.take()
    }

    /// Takes the next token if `meaning` gives its text one.
    pub fn take_as<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let value = meaning(self.next?.text)?;
        self.take();
        Some(value)
    }

    pub fn eat(&mut self, mark: u8) -> bool {
        self.take_kind(TokenKind::Mark(mark)).is_some()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.next.is_some_and(|token| token.text == word) && self.take().is_some()
    }

    pub fn expected<T>(&self, what: &'static str) -> Parsed<T> {
        Err(ErrorKind::Expected(what).at(self.span()))
    }

    pub fn expect(&mut self, mark: u8, what: &'static str) -> Parsed<()> {
        if self.eat(mark) {
            Ok(())
        } else {
            self.expected(what)
        }
    }

    pub fn expect_kind(&mut self, kind: TokenKind, what: &'static str) -> Parsed<Token<'a>> {
        self.take_kind(kind).map_or_else(|| self.expected(what), Ok)
    }

    pub fn expect_end(&self, what: &'static str) -> Parsed<()> {
        match self.next {
            None => Ok(()),
            Some(_) => self.expected(what),
        }
    }

    /// Runs `step`. If that fails, this notes the error and drops the remaining tokens, so that
    /// the callers return what they have read so far.
    pub fn keep<T>(&mut self, step: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        match step(self) {
            Ok(value) => Some(value),
            Err(error) => {
                self.error.get_or_insert(error);
                self.next = None;
                None
            }
        }
    }

    /// Reads one or more items with commas between them, and keeps those before an error.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Vec<T> {
        let mut list = Vec::with_capacity(4);
        loop {
            if let Some(item) = self.keep(&mut item) {
                list.push(item);
            }
            if !self.eat(b',') {
                return list;
            }
        }
    }

    /// Reads a list in parentheses, if one comes next.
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
                self.expect(b',', "`,` or `)`")?;
            }
            list.push(item(self)?);
        }
        Ok(list)
    }

    /// Reads a name that can be declared.
    pub fn name(&mut self) -> Parsed<Token<'a>> {
        match self.next {
            Some(token) if is_name(token.text) => self.expect_kind(TokenKind::Word, "a name"),
            _ => self.expected("a name"),
        }
    }

    /// Reads a whole number with no sign and no operator.
    pub fn number(&mut self) -> Parsed<u64> {
        let number = self.take_as(integer);
        number.map_or_else(|| self.expected("a whole number"), Ok)
    }

    /// Reads the `<4>` of `%r<4>`, if that comes next.
    pub fn count(&mut self) -> Parsed<Option<u64>> {
        if !self.eat(b'<') {
            return Ok(None);
        }
        let count = self.number()?;
        self.keep(|cursor| cursor.expect(b'>', "`>`"));
        Ok(Some(count))
    }
}

/// Whether a word can be declared.
pub fn is_name(word: &str) -> bool {
    !matches!(word, "_" | "$") && !word.contains(['.', ':']) && !KEYWORDS.contains(&word)
}

/// The value of an integer constant, in any of PTX's bases.
pub(crate) fn integer(text: &str) -> Option<u64> {
    let text = text.strip_suffix('U').unwrap_or(text);
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    if digits.is_empty() {
        return None;
    }
    digits.bytes().try_fold(0u64, |value, digit| {
        let digit = char::from(digit).to_digit(radix)?;
        value.checked_mul(radix.into())?.checked_add(digit.into())
    })
}
