//! The statement that sets each register of a function.

use std::collections::HashMap;

use super::items::Function;
use super::statement::Statement;

/// A register that several statements may set has `None`.
pub(super) struct Definitions<'a>(HashMap<&'a str, Option<Statement<'a>>>);

impl<'a> Definitions<'a> {
    pub fn of(function: &'a Function) -> Self {
        let mut definitions = HashMap::new();
        for statement in function.statements() {
            for register in statement.results() {
                let entry = definitions.entry(register).and_modify(|it| *it = None);
                entry.or_insert(Some(statement));
            }
        }
        Self(definitions)
    }

    pub fn only(&self, register: &str) -> Option<Statement<'a>> {
        *self.0.get(register)?
    }

    /// The operand that this one comes from through instructions of these opcodes alone.
    pub fn source(&self, mut operand: &'a str, opcodes: &[&str]) -> &'a str {
        // The count ends a cycle of copies, which a loop of values that are never set can have.
        for _ in 0..self.0.len() {
            match self.only(operand).map(|it| (it.opcode(), it.words())) {
                Some((opcode, words)) if opcodes.contains(&opcode) && words.len() == 2 => {
                    operand = words[1];
                }
                _ => break,
            }
        }
        operand
    }

    /// The value of an operand such as `0f40400000`, or of a register that holds one.
    pub fn float_constant(&self, operand: &'a str) -> Option<f64> {
        let constant = self.source(operand, &["mov"]);
        if let Some(digits) = constant.strip_prefix("0f") {
            return Some(f32::from_bits(u32::from_str_radix(digits, 16).ok()?).into());
        }
        let digits = constant.strip_prefix("0d")?;
        u64::from_str_radix(digits, 16).ok().map(f64::from_bits)
    }
}
