//! The debugging directives: `.file`, `.loc` and `.section`.

use rustc_hash::FxHashSet;

use super::cursor::{Cursor, Tokens};
use super::lexer::{Kind, Token};
use super::problem::{Parsed, Problem, require};
use super::types::{Class, Type};

/// A file's number, a line and a column.
type Location = [u64; 3];

#[derive(Debug, Default)]
pub(super) struct Debugging<'a> {
    pub has_section: bool,
    files: FxHashSet<u64>,
    locations: FxHashSet<Location>,
    labels: FxHashSet<&'a str>,
    /// The labels that follow `function_name`.
    function_names: Vec<Token<'a>>,
}

fn location<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<Location> {
    Ok([cursor.number()?, cursor.number()?, cursor.number()?])
}

/// A label or a section's name.
fn label<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<Token<'a>> {
    match cursor.take_kind(Kind::Dotted) {
        Some(section) => Ok(section),
        None => cursor.name(),
    }
}

/// Each of these reads what follows the directive's first word.
impl<'a> Debugging<'a> {
    pub fn read_file(&mut self, cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<()> {
        let offset = cursor.offset();
        let index = cursor.number()?;
        if cursor.take_kind(Kind::String).is_none() {
            return cursor.fail("expected a file's name, in quotes");
        }
        // Its time and its size.
        for _ in 0..2 {
            if cursor.eat(b',') {
                cursor.number()?;
            }
        }
        require(
            self.files.insert(index),
            offset,
            "another `.file` has this number",
        )
    }

    pub fn read_location(&mut self, cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<()> {
        let own = location(cursor)?;
        let inlined = self.read_inlining(cursor);
        self.locations.insert(own);
        inlined
    }

    fn read_inlining(&mut self, cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<()> {
        if !cursor.eat(b',') {
            return Ok(());
        }
        if !cursor.eat_word("function_name") {
            return cursor.fail("expected `function_name`");
        }
        let name = label(cursor)?;
        self.function_names.push(name);
        if cursor.eat(b'+') {
            cursor.number()?;
        }
        if !(cursor.eat(b',') && cursor.eat_word("inlined_at")) {
            return cursor.fail("expected `, inlined_at`");
        }
        let offset = cursor.offset();
        let is_known = self.locations.contains(&location(cursor)?);
        require(is_known, offset, "no earlier `.loc` has this place")
    }

    pub fn read_section(&mut self, cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<()> {
        self.has_section = true;
        match cursor.take_kind(Kind::Dotted) {
            Some(name) if Type::named(&name.text[1..]).is_none() => Ok(()),
            _ => cursor.fail("expected a section's name, such as `.debug_info`"),
        }
    }

    /// Reads a whole line of a section.
    pub fn read_data(&mut self, cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<()> {
        let data = cursor.peek().and_then(|word| Type::named(&word.text[1..]));
        let Some(data) = data.filter(|data| data.class == Class::Bits && data.bits <= 64) else {
            return cursor.fail("expected `.b8`, `.b16`, `.b32`, `.b64` or a label");
        };
        cursor.take();
        let offset = cursor.offset();
        if cursor
            .peek()
            .is_some_and(|token| matches!(token.kind, Kind::Word | Kind::Dotted))
        {
            label(cursor)?;
            if cursor.eat(b'+') {
                cursor.eat(b'-');
                cursor.number()?;
            } else if cursor.eat(b'-') {
                label(cursor)?;
            }
            return require(data.bits >= 32, offset, "a label needs `.b32` or `.b64`");
        }
        loop {
            let (offset, is_negative) = (cursor.offset(), cursor.eat(b'-'));
            let most = if is_negative {
                1 << (data.bits - 1)
            } else {
                u64::MAX >> (64 - data.bits)
            };
            if cursor.number()? > most {
                let message = format!("this number does not fit `{data}`");
                return Err(Problem::declaration(offset, message));
            }
            if !cursor.eat(b',') {
                return Ok(());
            }
        }
    }

    /// False if a section has that label already.
    pub fn declare_label(&mut self, name: &'a str) -> bool {
        self.labels.insert(name)
    }

    pub fn undeclared_labels(&self) -> impl Iterator<Item = Problem> {
        let is_missing =
            |name: &&Token<'a>| name.kind == Kind::Word && !self.labels.contains(name.text);
        let missing = self.function_names.iter().filter(is_missing);
        missing.map(|name| Problem::undeclared(name.offset, name.text))
    }
}
