//! The instruction that sets each register of a function.

use std::collections::HashMap;

use ptxgen_syntax::Constant;

use super::step::{Step, Term};
use super::tree::Function;

/// A register that several instructions may set has `None`.
pub(super) struct Definitions<'a>(HashMap<&'a str, Option<&'a Step<'a>>>);

/// The bytes of a parameter that a register is loaded from.
pub(super) struct ParameterPiece<'a> {
    pub parameter: &'a str,
    pub offset: i64,
    pub bytes: i64,
}

impl<'a> Definitions<'a> {
    pub fn of(function: &'a Function<'a>) -> Self {
        let mut definitions = HashMap::new();
        for step in &function.body.steps {
            for register in step.results() {
                let entry = definitions.entry(register.text).and_modify(|it| *it = None);
                entry.or_insert(Some(step));
            }
        }
        Self(definitions)
    }

    pub fn only(&self, register: &str) -> Option<&'a Step<'a>> {
        *self.0.get(register)?
    }

    /// The term that this one comes from through instructions of these opcodes alone.
    pub fn source(&self, mut term: Term<'a>, opcodes: &[&str]) -> Term<'a> {
        // The count ends a cycle of copies, which a loop of values that are never set can have.
        for _ in 0..self.0.len() {
            if let Some(step) = self.only(term.text)
                && opcodes.contains(&step.opcode())
                && let [_, source] = step.terms()[..]
            {
                term = source;
            } else {
                break;
            }
        }
        term
    }

    /// The value of a constant such as `0f40400000`, or of a register that holds one.
    pub fn float_constant(&self, term: Term<'a>) -> Option<f64> {
        match self.source(term, &["mov"]).constant? {
            Constant::Single(bits) => Some(f32::from_bits(bits).into()),
            Constant::Double(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// How far from the register `origin` an instruction's address is, if that is a constant.
    pub fn offset_from(&self, origin: &str, access: &Step<'a>) -> Option<i64> {
        let (mut base, mut offset) = access.addresses().next()?;
        for _ in 0..=self.0.len() {
            if base == origin {
                return Some(offset);
            }
            let sum = self.only(base)?;
            let ("add" | "or", &[_, operand, constant]) = (sum.opcode(), &sum.terms()[..]) else {
                return None;
            };
            (base, offset) = (operand.text, offset.checked_add(constant.integer()?)?);
        }
        None
    }

    pub fn parameter_piece(&self, register: Term<'a>) -> Option<ParameterPiece<'a>> {
        let load = self.only(register.text)?;
        if load.opcode() != "ld" || !load.has("param") {
            return None;
        }
        let (parameter, offset) = load.addresses().next()?;
        let bytes = i64::from(load.data_type()?.bits / 8);
        let lane = load.results().iter().position(|&it| it == register)?;
        Some(ParameterPiece {
            parameter,
            offset: offset.checked_add(lane as i64 * bytes)?,
            bytes,
        })
    }
}
