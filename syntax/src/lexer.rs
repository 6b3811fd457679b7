//! PTX text as tokens, without white space, comments and the line markers that a preprocessor leaves.

use std::ops::Range;

use memchr::{memchr, memmem, memrchr};

/// A part of a text, in bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// A name, with the qualifiers or the selector that touch it: `ld.global.f32`, `%tid.x`.
    Word,
    /// One word that starts with a dot: `.reg`.
    Dotted,
    Number,
    /// A string, with its quotes.
    String,
    /// Any other character; its first byte, if it is not ASCII. `#` has the rest of its line.
    Mark(u8),
    /// A comment or a string that never ends.
    Unclosed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// Where the token starts, in bytes.
    pub offset: usize,
}

impl Token<'_> {
    pub fn is(&self, mark: u8) -> bool {
        self.kind == TokenKind::Mark(mark)
    }

    pub fn span(&self) -> Span {
        Span::new(self.offset, self.offset + self.text.len())
    }
}

/// An iterator over the tokens of a text.
#[derive(Debug, Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::at(text, 0)
    }

    /// Starts at `offset`, and still counts offsets from the start of `text`.
    pub fn at(text: &'a str, offset: usize) -> Self {
        let offset = text.ceil_char_boundary(offset);
        Self { text, offset }
    }

    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    pub(crate) fn skip_line(&mut self) {
        self.offset += memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
    }

    /// Goes to the next `word`, whatever stands before it, or to the end.
    pub(crate) fn skip_to(&mut self, word: &str) {
        self.offset += memmem::find(self.rest(), word.as_bytes()).unwrap_or(self.rest().len());
    }

    /// Goes past the decimal numbers that come next and are each followed by a comma.
    pub(crate) fn skip_listed_numbers(&mut self) {
        let is_listed =
            |byte: &&u8| byte.is_ascii_digit() || byte.is_ascii_whitespace() || **byte == b',';
        let run = self.rest().iter().take_while(is_listed).count();
        self.offset += memrchr(b',', &self.rest()[..run]).map_or(0, |comma| comma + 1);
    }

    /// Gives the byte that follows.
    fn skip_white_space(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        loop {
            match *bytes.get(self.offset)? {
                b' ' | b'\t'..=b'\r' => self.offset += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Goes past the next comment and gives its span, unless a token comes first.
    fn next_comment(&mut self) -> Option<Span> {
        loop {
            self.skip_white_space();
            let start = self.offset;
            match self.rest() {
                [b'#', after @ ..] if is_line_marker(after) => self.skip_line(),
                [b'/', b'/', ..] => {
                    self.skip_line();
                    return Some(Span::new(start, self.offset));
                }
                [b'/', b'*', inside @ ..] => {
                    self.offset += memmem::find(inside, b"*/")? + "/**/".len();
                    return Some(Span::new(start, self.offset));
                }
                _ => return None,
            }
        }
    }
}

/// The span of every comment in a text, including those in the middle of a statement.
pub fn comments(text: &str) -> impl Iterator<Item = Span> {
    let mut lexer = Lexer::new(text);
    std::iter::from_fn(move || {
        loop {
            if let Some(comment) = lexer.next_comment() {
                return Some(comment);
            }
            lexer.next()?;
        }
    })
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        if matches!(self.skip_white_space()?, b'/' | b'#') {
            while self.next_comment().is_some() {}
        }
        let (offset, rest) = (self.offset, self.rest());
        let (kind, length) = match *rest {
            [] => return None,
            [mark @ (b',' | b';'), ..] => (TokenKind::Mark(mark), 1),
            [b'0'..=b'9', ..] => (TokenKind::Number, number_length(rest)),
            [b'.', second, ..] if is_letter(second) => {
                (TokenKind::Dotted, word_length(rest, false))
            }
            [b'%', second, ..] if is_letter(second) => (TokenKind::Word, word_length(rest, true)),
            [first, ..] if is_letter(first) => (TokenKind::Word, word_length(rest, true)),
            [b'/', b'*', ..] => (TokenKind::Unclosed, rest.len()),
            [b'"', ..] => string(rest),
            [b'#', ..] => (
                TokenKind::Mark(b'#'),
                memchr(b'\n', rest).unwrap_or(rest.len()),
            ),
            [first, ..] => (
                TokenKind::Mark(first),
                self.text.ceil_char_boundary(offset + 1) - offset,
            ),
        };
        self.offset += length;
        Some(Token {
            kind,
            text: &self.text[offset..self.offset],
            offset,
        })
    }
}

/// Whether `#` is followed by `line` or a number.
fn is_line_marker(after: &[u8]) -> bool {
    let after = after.trim_ascii_start();
    after.starts_with(b"line") || after.first().is_some_and(u8::is_ascii_digit)
}

fn is_letter(byte: u8) -> bool {
    // Most of the lexer's time is spent here, and a table is quicker than the comparisons.
    const LETTERS: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    LETTERS[usize::from(byte)]
}

/// The length includes the sign and the digits of an exponent, as in `1.5e-3`.
fn number_length(bytes: &[u8]) -> usize {
    let length = word_length(bytes, true);
    let (number, after) = bytes.split_at(length);
    let is_decimal = |digits: &[u8]| digits.iter().all(|&it| it.is_ascii_digit() || it == b'.');
    match (number, after) {
        ([digits @ .., b'e' | b'E'], [b'+' | b'-', b'0'..=b'9', ..]) if is_decimal(digits) => {
            length + word_length(after, false)
        }
        _ => length,
    }
}

/// The first byte is taken whatever it is. A lone colon belongs to a word only as in `.sp::2:4`.
fn word_length(bytes: &[u8], with_dots: bool) -> usize {
    let (mut length, mut has_colons) = (1, false);
    loop {
        while bytes.get(length).is_some_and(|&byte| is_letter(byte)) {
            length += 1;
        }
        match bytes[length..] {
            [b'.', ..] if with_dots => length += 1,
            [b':', b':', ..] => (length, has_colons) = (length + 2, true),
            [b':', b'0'..=b'9', ..] if has_colons => length += 1,
            _ => return length,
        }
    }
}

/// ptxas knows no escapes: the next quote ends a string, even after a backslash.
fn string(bytes: &[u8]) -> (TokenKind, usize) {
    match memchr(b'"', &bytes[1..]) {
        Some(length) => (TokenKind::String, length + 2),
        None => (TokenKind::Unclosed, bytes.len()),
    }
}
