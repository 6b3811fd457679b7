//! One statement on its own, as people paste it.

use super::items::{Item, Reader};
use super::names::Names;
use super::operands::Operands;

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
                operands: tokens,
                ..
            } => {
                let mut operands = Operands::default();
                let is_read =
                    !tokens.is_empty() && operands.read(tokens, &Names::default()).is_ok();
                return Some((
                    spelling.into_owned(),
                    is_read.then_some(operands.shape.layout),
                ));
            }
            Item::Fault { .. } => return None,
            _ => {}
        }
    }
}
