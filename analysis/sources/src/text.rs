//! Text that is put together from a file's string literals, and knows where each byte came from.

use std::ops::Range;

use ptxgen_syntax::HOLE;

use crate::language::Language;
use crate::lexer::{Token, TokenKind};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Text {
    string: String,
    /// The offset in the file of each byte of the string.
    origins: Vec<u32>,
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// Returns where a byte of the text stands in the file.
    pub fn origin(&self, offset: usize) -> usize {
        let origin = self.origins.get(offset).or(self.origins.last());
        origin.map_or(0, |&origin| origin as usize)
    }

    pub fn has_holes(&self) -> bool {
        self.string.contains(HOLE)
    }

    /// Adds text that all comes from one place.
    pub(crate) fn push(&mut self, text: &str, origin: usize) {
        self.string += text;
        self.origins.resize(self.string.len(), origin as u32);
    }

    pub(crate) fn push_hole(&mut self, origin: usize) {
        if !self.string.ends_with(HOLE) {
            self.push(HOLE, origin);
        }
    }

    pub(crate) fn push_part(&mut self, other: &Self, part: Range<usize>) {
        self.string += &other.string[part.clone()];
        self.origins.extend(&other.origins[part]);
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.push_part(other, 0..other.string.len());
    }

    /// Puts spaces in place of some bytes.
    pub(crate) fn blank(&mut self, part: Range<usize>) {
        self.string
            .replace_range(part.clone(), &" ".repeat(part.len()));
    }

    /// Maps the origins of text that was read from `outer` to the file that holds `outer`.
    pub(crate) fn move_out_of(&mut self, outer: &Self) {
        for origin in &mut self.origins {
            *origin = outer.origin(*origin as usize) as u32;
        }
    }

    /// Adds the value of a string literal, with a hole for each part that it interpolates.
    pub(crate) fn push_literal(&mut self, token: &Token<'_>, language: Language) {
        let TokenKind::String { opening, closing } = token.kind else {
            return self.push_hole(token.offset);
        };
        let prefix = token.text.split(['"', '\'']).next().unwrap_or_default();
        let is_raw = prefix.contains(['r', 'R']);
        let is_formatted = language == Language::Python && prefix.contains(['f', 'F']);
        let interpolates = language == Language::Julia && !is_raw;
        let (mut at, end) = (
            usize::from(opening),
            token.text.len() - usize::from(closing),
        );
        while let Some(rest) = token.text.get(at..end).filter(|rest| !rest.is_empty()) {
            let origin = token.offset + if token.is_expanded { 0 } else { at };
            let (value, length) = match rest.as_bytes() {
                [b'\\', _, ..] if !is_raw => escape(rest),
                [b'{', b'{', ..] | [b'}', b'}', ..] if is_formatted => (&rest[..1], 2),
                [b'{', ..] if is_formatted => (HOLE, bracketed_length(rest)),
                [b'$', b'(', ..] if interpolates => (HOLE, 1 + bracketed_length(&rest[1..])),
                [b'$', ..] if interpolates => {
                    let name = rest[1..].find(|c: char| !c.is_alphanumeric() && c != '_');
                    (HOLE, name.map_or(rest.len(), |length| length + 1))
                }
                _ => {
                    let length = rest.ceil_char_boundary(1);
                    (&rest[..length], length)
                }
            };
            self.push(value, origin);
            at += length;
        }
    }
}

/// Returns what the escape at the start of `text` means to PTX, and its length.
fn escape(text: &str) -> (&str, usize) {
    match text.as_bytes()[1..] {
        [b'\r', b'\n', ..] => ("", 3),
        [b'\n', ..] => ("", 2),
        [b'n', ..] => ("\n", 2),
        [b't' | b'r' | b'f' | b'v' | b'0', ..] => (" ", 2),
        _ => {
            let length = text.ceil_char_boundary(2);
            (&text[1..length], length)
        }
    }
}

/// Returns the length of the brackets that `text` starts with, or of all of it if they are not closed.
fn bracketed_length(text: &str) -> usize {
    let mut depth = 0;
    let last = text.bytes().position(|byte| {
        depth += isize::from(b"({".contains(&byte)) - isize::from(b")}".contains(&byte));
        depth == 0
    });
    last.map_or(text.len(), |last| last + 1)
}
