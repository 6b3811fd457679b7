//! PTX text as tokens, without white space, comments and the line markers that a preprocessor leaves.

use memchr::{memchr, memmem, memrchr};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A name, with the qualifiers or the selector that touch it: `ld.global.f32`, `%tid.x`.
    Word,
    /// One word that starts with a dot: `.reg`.
    Dotted,
    Number,
    /// With its quotes.
    String,
    /// Any other character; its first byte, if it is not ASCII. `#` has the rest of its line.
    Mark(u8),
    /// A comment or a string that never ends.
    Unclosed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Where it starts, in bytes.
    pub offset: usize,
}

impl Token<'_> {
    pub fn is(&self, mark: u8) -> bool {
        self.kind == Kind::Mark(mark)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::at(text, 0)
    }

    pub fn at(text: &'a str, offset: usize) -> Self {
        Self { text, offset }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    pub fn skip_line(&mut self) {
        self.offset += memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
    }

    /// Goes to the next `word`, whatever stands before it, or to the end.
    pub fn skip_to(&mut self, word: &str) {
        self.offset += memmem::find(self.rest(), word.as_bytes()).unwrap_or(self.rest().len());
    }

    /// Goes past the decimal numbers that come next and are each followed by a comma.
    pub fn skip_listed_numbers(&mut self) {
        let is_listed =
            |byte: &&u8| byte.is_ascii_digit() || byte.is_ascii_whitespace() || **byte == b',';
        let run = self.rest().iter().take_while(is_listed).count();
        self.offset += memrchr(b',', &self.rest()[..run]).map_or(0, |comma| comma + 1);
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.rest() {
                [b' ' | b'\t'..=b'\r', ..] => self.offset += 1,
                [b'/', b'/', ..] => self.skip_line(),
                [b'#', after @ ..] if is_line_marker(after) => self.skip_line(),
                [b'/', b'*', inside @ ..] => match memmem::find(inside, b"*/") {
                    Some(length) => self.offset += length + "/**/".len(),
                    None => return,
                },
                _ => return,
            }
        }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_blanks();
        let (offset, rest) = (self.offset, self.rest());
        let (kind, length) = match *rest {
            [] => return None,
            [b'0'..=b'9', ..] => (Kind::Number, number_length(rest)),
            [b'.', second, ..] if is_letter(second) => (Kind::Dotted, word_length(rest, false)),
            [b'%', second, ..] if is_letter(second) => (Kind::Word, word_length(rest, true)),
            [first, ..] if is_letter(first) => (Kind::Word, word_length(rest, true)),
            [b'/', b'*', ..] => (Kind::Unclosed, rest.len()),
            [b'"', ..] => string(rest),
            [b'#', ..] => (Kind::Mark(b'#'), memchr(b'\n', rest).unwrap_or(rest.len())),
            [first, ..] => (
                Kind::Mark(first),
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
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// With the sign and the digits of an exponent, as in `1.5e-3`.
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
        match bytes[length..] {
            [byte, ..] if is_letter(byte) || byte == b'.' && with_dots => length += 1,
            [b':', b':', ..] => (length, has_colons) = (length + 2, true),
            [b':', b'0'..=b'9', ..] if has_colons => length += 1,
            _ => return length,
        }
    }
}

/// ptxas knows no escapes: the next quote ends a string, even after a backslash.
fn string(bytes: &[u8]) -> (Kind, usize) {
    match memchr(b'"', &bytes[1..]) {
        Some(length) => (Kind::String, length + 2),
        None => (Kind::Unclosed, bytes.len()),
    }
}
