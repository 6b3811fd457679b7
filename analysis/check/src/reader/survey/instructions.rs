//! The survey of an instruction statement.

use std::borrow::Cow;

use ptxgen_binding::space::Space;

use super::{Reference, Survey};
use crate::reader::binding::{HOLE, placeholder};
use crate::reader::call::Call;
use crate::reader::cursor::Cursor;
use crate::reader::lexer::{Kind, Token};
use crate::reader::operands::{Scope, Value};
use crate::reader::problem::{Parsed, Problem};
use crate::reader::types::Type;
use crate::reader::variable::Role;

/// The opcodes that take the name of a variable or a function outside brackets.
const TAKE_NAMES: [&str; 4] = ["mov", "cvta", "mapa", "call"];

impl<'a> Survey<'a> {
    pub(super) fn instruction(
        &mut self,
        spelling: Cow<'a, str>,
        offset: usize,
        tokens: &[Token<'a>],
        guard: Option<Token<'a>>,
    ) -> Parsed<()> {
        if let Some(guard) = guard {
            let outcome = self.guard(guard, offset);
            self.report(outcome);
        }
        // A hole can stand for any number of operands.
        let has_hole = |token: &Token<'_>| token.text.contains(HOLE);
        if self.bindings.is_some() && (spelling.contains(HOLE) || tokens.iter().any(has_hole)) {
            self.tally.instruction(spelling, None, offset);
            let is_special = |token: &&Token<'_>| {
                token.text.starts_with('%')
                    && !has_hole(token)
                    && placeholder(token.text).is_none()
                    && self.names.get(token.text).is_none()
            };
            let words = tokens
                .iter()
                .filter(|token| token.kind == Kind::Word)
                .filter(is_special);
            self.references.extend(words.map(|&word| Reference {
                word,
                statement: offset,
            }));
            return Ok(());
        }
        let outcome = self.read_operands(&spelling, offset, tokens);
        if let Some(fragment) = &mut self.details.fragment {
            let takes_names = TAKE_NAMES.contains(&spelling.split('.').next().unwrap_or_default());
            let pairs = tokens
                .windows(2)
                .filter(|pair| pair[0].is(b'[') || (takes_names && pair[0].is(b',')));
            let callee = tokens.first().filter(|_| spelling.starts_with("call"));
            fragment.addressed.extend(
                pairs
                    .map(|pair| &pair[1])
                    .chain(callee)
                    .map(|word| word.text),
            );
        }
        let arguments = outcome.is_ok().then_some(&self.operands.arguments);
        self.tally.instruction(spelling, arguments, offset);
        outcome?;
        self.note_references(offset);
        for variable in &self.operands.variables {
            if guard.is_some() && variable.role == Some(Role::Argument) {
                let message = "an access to the `.param` of a call cannot have a guard";
                return Err(Problem::operands(offset, message));
            }
            if let (Some(Space::Shared), Some(place)) = (variable.space, self.function) {
                let sizes = &mut self.details.functions[place].shared_bytes;
                sizes.insert(variable.offset, variable.bytes());
            }
        }
        Ok(())
    }

    fn read_operands(&mut self, spelling: &str, offset: usize, tokens: &[Token<'a>]) -> Parsed<()> {
        let scope = Scope {
            names: &self.names,
            bindings: self.bindings,
        };
        let mut cursor = Cursor::new(tokens.iter().copied(), offset);
        self.operands.clear();
        if spelling != "call" && !spelling.starts_with("call.") {
            return self.operands.read(&mut cursor, scope);
        }
        let call = Call::read(&mut self.operands, &mut cursor, scope)?;
        // The call itself can have a guard.
        self.operands.variables.clear();
        let Some(callee) = call.signature else {
            return Ok(());
        };
        if let Some(caller) = self.function {
            self.details.functions[caller].callees.push(callee);
        }
        call.check(&self.details.functions[callee])
    }

    fn guard(&mut self, guard: Token<'a>, statement: usize) -> Parsed<()> {
        let scope = Scope {
            names: &self.names,
            bindings: self.bindings,
        };
        self.operands.clear();
        let mut cursor = Cursor::new(std::iter::once(guard), guard.offset);
        self.operands.term(&mut cursor, scope)?;
        self.note_references(statement);
        let term = self.operands.arguments.terms[0];
        if matches!(
            term.value,
            Value::Register(Type::PREDICATE)
                | Value::Special(_)
                | Value::Undeclared
                | Value::Unknown
        ) {
            return Ok(());
        }
        let message = format!(
            "a guard must be a `.pred` register, and `{}` is none",
            guard.text
        );
        Err(match term.binding {
            Some(_) => Problem::constraint(guard.offset, message + "; set one with `setp`"),
            None => Problem::operands(guard.offset, message),
        })
    }

    fn note_references(&mut self, statement: usize) {
        let references = self.operands.undeclared.iter();
        self.references
            .extend(references.map(|&word| Reference { word, statement }));
    }
}
