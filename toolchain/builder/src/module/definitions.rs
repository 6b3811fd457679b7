//! The instruction that sets each register of a function.

use std::collections::HashMap;

use ptxgen_syntax::Constant;

use super::step::{Step, Term};
use super::tree::Function;

pub(super) struct Definitions<'a> {
    /// The instructions that set each register, in order. LLVM reuses a register for the values that meet after a branch.
    setters: HashMap<&'a str, Vec<&'a Step<'a>>>,
    labels: &'a [usize],
}

/// An operand, as one instruction reads it.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub term: Term<'a>,
    pub reader: &'a Step<'a>,
}

/// The bytes of a parameter that a register is loaded from.
pub(super) struct ParameterPiece<'a> {
    pub parameter: &'a str,
    pub offset: i64,
    pub bytes: i64,
}

impl<'a> Input<'a> {
    pub fn of(reader: &'a Step<'a>, term: Term<'a>) -> Self {
        Self { term, reader }
    }
}

impl<'a> Definitions<'a> {
    pub fn of(function: &'a Function<'a>) -> Self {
        let mut setters: HashMap<_, Vec<_>> = HashMap::new();
        for step in &function.body.steps {
            for register in step.results() {
                setters.entry(register.text).or_default().push(step);
            }
        }
        let labels = &function.body.labels;
        Self { setters, labels }
    }

    fn only(&self, register: &str) -> Option<&'a Step<'a>> {
        match self.setters.get(register)?[..] {
            [step] => Some(step),
            _ => None,
        }
    }

    /// The instruction that gives an input its value: the only one that sets the register, or else the last one
    /// before the reader, if no branch can lead past it.
    pub fn setter(&self, Input { term, reader }: Input<'a>) -> Option<&'a Step<'a>> {
        if let Some(step) = self.only(term.text) {
            return Some(step);
        }
        let setters = self.setters.get(term.text)?;
        let earlier = setters.partition_point(|it| it.span.start < reader.span.start);
        let last = *setters[..earlier].last()?;
        let labels_before =
            |step: &Step<'_>| self.labels.partition_point(|&it| it < step.span.start);
        let always_runs =
            last.instruction.guard.is_none() && labels_before(last) == labels_before(reader);
        always_runs.then_some(last)
    }

    /// The input that this one comes from through instructions of these opcodes alone.
    pub fn source(&self, mut input: Input<'a>, opcodes: &[&str]) -> Input<'a> {
        // The count ends a cycle of copies, which a loop of values that are never set can have.
        for _ in 0..self.setters.len() {
            if let Some(step) = self.setter(input)
                && opcodes.contains(&step.opcode())
                && let [_, source] = step.terms()[..]
            {
                input = Input::of(step, source);
            } else {
                break;
            }
        }
        input
    }

    /// The value of a constant such as `0f40400000`, or of a register that holds one.
    pub fn float_constant(&self, input: Input<'a>) -> Option<f64> {
        match self.source(input, &["mov"]).term.constant? {
            Constant::Single(bits) => Some(f32::from_bits(bits).into()),
            Constant::Double(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// How far from the register `origin` an instruction's address is, if that is a constant.
    pub fn offset_from(&self, origin: &str, access: &Step<'a>) -> Option<i64> {
        let (mut base, mut offset) = access.addresses().next()?;
        for _ in 0..=self.setters.len() {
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
