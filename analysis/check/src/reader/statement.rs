//! One statement on its own, as people paste it.

use super::cursor::Cursor;
use super::items::{Item, Reader};
use super::names::Names;
use super::operands::{Operands, Scope};
use super::shape::Shape;

/// The spelling of the first statement, and the layout of its operands if it has any that can be
/// read.
pub fn statement(text: &str) -> Option<(String, Option<String>)> {
    // From inline assembly it comes with its quotes.
    let text = format!("{}\n;", text.trim().trim_matches('"'));
    let mut reader = Reader::new(&text);
    loop {
        match reader.next_item()? {
            Item::Instruction {
                spelling,
                offset,
                operands: tokens,
            } => {
                let scope = Scope {
                    names: &Names::default(),
                    bindings: None,
                };
                let mut cursor = Cursor::new(tokens.iter().copied(), offset);
                let mut operands = Operands::default();
                let is_read = !tokens.is_empty() && operands.read(&mut cursor, scope).is_ok();
                let layout = is_read.then(|| Shape::of(&operands.arguments).layout);
                return Some((spelling.into_owned(), layout));
            }
            Item::Fault { .. } => return None,
            _ => {}
        }
    }
}
