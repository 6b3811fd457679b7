//! What an atomic operation or a reducing copy does to memory.

use std::sync::Arc;

use ptxgen_forms::number::{Format, Type};
use ptxgen_forms::{Operand, Operation};

use crate::decode::{Decoded, unsupported};
use crate::registers::word_of;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Least,
    Greatest,
    And,
    Or,
    Xor,
    Increment,
    Decrement,
}

#[derive(Debug, Clone)]
pub(crate) struct Reduction {
    operator: Operator,
    /// One lane of the statement's type.
    element: Type,
    /// The form that combines two floats.
    on_floats: Option<Arc<Operation>>,
    /// Whether a NaN passes through a sum of f64 with all its bits.
    keeps_nans: bool,
}

impl Reduction {
    /// Only a sum of f32 can flush subnormals.
    pub fn new(operator: Operator, value_type: Type, flushes: bool) -> Decoded<Self> {
        let element = Type {
            lanes: 1,
            ..value_type
        };
        if !matches!(element.bits(), 16 | 32 | 64) {
            return unsupported(format!("no reduction is on `.{value_type}`"));
        }
        let opcode = match (operator, element.format()) {
            (_, None) => None,
            (Operator::Add, Some(Format::F32)) if flushes => Some("add.rn.ftz"),
            (Operator::Add, _) => Some("add.rn"),
            (Operator::Least, _) => Some("min"),
            (Operator::Greatest, _) => Some("max"),
            _ => return unsupported(format!("that reduction is not on `.{value_type}`")),
        };
        let operands = ["d", "a", "b"].map(Operand::named);
        let decode = |opcode: &str| Operation::decode(&format!("{opcode}.{element}"), &operands);
        let on_floats = opcode.map(decode).transpose()?.map(Arc::new);
        Ok(Self {
            operator,
            element,
            on_floats,
            keeps_nans: false,
        })
    }

    /// The reduction as global memory does it, whose sum of f64 does not make a NaN quiet.
    pub fn in_global_memory(self) -> Self {
        let keeps_nans = self.element.format() == Some(Format::F64);
        Self { keeps_nans, ..self }
    }

    /// Combines each element in `memory` with that of `operand`.
    pub fn apply(&self, memory: &mut [u8], operand: &[u8]) {
        let size = self.element.bits() as usize / 8;
        for (old, operand) in memory
            .chunks_exact_mut(size)
            .zip(operand.chunks_exact(size))
        {
            let new = self.of(word_of(old), word_of(operand));
            old.copy_from_slice(&new.to_le_bytes()[..size]);
        }
    }

    fn of(&self, old: u64, operand: u64) -> u64 {
        let is_nan = |bits: &u64| f64::from_bits(*bits).is_nan();
        if self.keeps_nans
            && let Some(nan) = [operand, old].into_iter().find(is_nan)
        {
            return nan;
        }
        if let Some(operation) = &self.on_floats {
            let mut new = [0];
            let outcome = operation.run(&[&[old], &[operand]], &mut [&mut new]);
            outcome.expect("the form has two inputs and a result");
            return new[0];
        }
        let value = |word: &u64| self.element.integer().value(*word);
        match self.operator {
            Operator::Add => old.wrapping_add(operand),
            Operator::Least => std::cmp::min_by_key(old, operand, value),
            Operator::Greatest => std::cmp::max_by_key(old, operand, value),
            Operator::And => old & operand,
            Operator::Or => old | operand,
            Operator::Xor => old ^ operand,
            Operator::Increment if old >= operand => 0,
            Operator::Increment => old + 1,
            Operator::Decrement if old == 0 || old > operand => operand,
            Operator::Decrement => old - 1,
        }
    }
}
