//! One statement on its own, as people paste it.

use ptxgen_syntax::{ErrorKind, Parser, StatementKind};

use super::names::Names;
use super::resolver::{Resolver, Scope};

/// The spelling of the first statement, and the arrangement of its operands if it has any that can be
/// read.
pub fn statement(text: &str) -> Option<(String, Option<String>)> {
    // From inline assembly it comes with its quotes.
    let text = format!("{}\n;", text.trim().trim_matches('"'));
    for statement in Parser::new(&text) {
        match statement.kind {
            StatementKind::Instruction(instruction) => {
                let scope = Scope {
                    text: &text,
                    names: &Names::default(),
                    asm_operands: None,
                };
                let mut resolver = Resolver::default();
                let is_read = statement.error.is_none()
                    && !instruction.operands.is_empty()
                    && resolver.add_all(&instruction.operands, ',', scope).is_ok();
                let arrangement = is_read.then(|| resolver.operands.arrangement());
                return Some((instruction.spelling.into_owned(), arrangement));
            }
            StatementKind::Invalid if statement.error?.kind != ErrorKind::StraySemicolon => {
                return None;
            }
            _ => {}
        }
    }
    None
}
