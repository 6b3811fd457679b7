//! Says how values flow through a statement. The decoder lists the rows as it binds the operands.

use ptxgen_forms::number::Type;
use ptxgen_isa_model::ordering::{ORDERING, Queue, Role};

use super::common::Decoded;
use super::decoder::Decoder;
use super::qualifiers::Qualifiers;
use crate::program::compute::Compute;
use crate::program::dataflow::{ALL_COPIED, Algebra, Derivation, Flow, Pipeline, Rule, Spread};
use crate::registers::{Input, Output, RowIndex};

impl Decoder<'_, '_> {
    /// Says that the statement is a form that maps registers to registers.
    pub fn note_form(&mut self, compute: &Compute) {
        let operation = &compute.operation;
        let mut ports = operation.inputs().iter().chain(operation.results());
        let has_floats = ports.any(|port| port.value_type.format().is_some());
        self.flow.rule = Rule::Pure(match (self.opcode(), &compute.results[..]) {
            ("shfl", _) => return self.flow.rule = Rule::Shuffle(Box::new(compute.clone())),
            ("mov" | "movmatrix", _) => Derivation::Move,
            ("selp" | "prmt" | "and" | "or" | "xor" | "not" | "lop3", _)
            | ("shl" | "shr" | "shf" | "bfe" | "bfi", _) => Derivation::Rearrangement,
            ("cvt", _) if !has_floats => Derivation::Rearrangement,
            (_, [(_, result)]) if result.format().is_some() && result.lanes == 1 => {
                Derivation::Float
            }
            _ => Derivation::Arithmetic,
        });
        let wraps =
            !has_floats && compute.results.len() == 1 && !self.instruction.spelling().has(".sat");
        self.flow.algebra = match (self.opcode(), &compute.inputs[..]) {
            ("add", &[a, b]) if wraps => Algebra::Sum(a, b),
            ("sub", &[a, b]) if wraps => Algebra::Difference(a, b),
            ("cvt", _) if wraps => Algebra::Same,
            ("and", &[_, mask]) if mask.low.is_constant => Algebra::Same,
            ("selp", &[a, b, predicate]) => Algebra::Choice { a, b, predicate },
            _ => Algebra::Other,
        };
        // The other forms of floats may ignore an input, or some of its bits.
        if matches!(self.flow.rule, Rule::Pure(Derivation::Float))
            && !matches!(self.opcode(), "cvt" | "slct" | "copysign" | "abs" | "set")
        {
            self.flow.spread = Spread::Lane;
        }
        self.flow.copied_bits = self.copied_bits(compute);
        let carry = Output::CARRY;
        if compute.inputs.contains(&carry.as_input()) {
            self.flow.add_read(carry.as_input(), 0, true);
        }
        if compute.results.iter().any(|&(output, _)| output == carry) {
            self.flow.add_write(carry, 1);
        }
        if let [a, b, ..] = compute.inputs[..] {
            let pairs = [(a.low, b.low), (a.high, b.high)];
            for (own, other) in pairs.into_iter().chain(pairs.map(|(a, b)| (b, a))) {
                let reads = self.flow.reads.iter_mut();
                for read in reads.filter(|read| RowIndex::register(read.row) == own) {
                    read.partner = Some(other);
                }
            }
        }
    }

    /// Compilers pack a struct's members with masks and shifts, but the last step of that joins two registers.
    fn copied_bits(&self, compute: &Compute) -> Option<u8> {
        let width = compute.operation.inputs().first()?.value_type.bits() as u8;
        let constant = |place| u8::try_from(self.integer(self.operand(place).ok()?).ok()?).ok();
        let has_constant = compute.inputs.iter().any(|input| input.low.is_constant);
        match self.opcode() {
            "or" if !has_constant => Some(ALL_COPIED),
            "prmt" | "bfi" | "shf" => Some(ALL_COPIED),
            "and" | "or" | "xor" | "not" | "lop3" | "shl" => Some(0),
            "shr" => Some(constant(2).map_or(0, |count| width.saturating_sub(count))),
            "bfe" => Some(constant(3).unwrap_or(0)),
            "cvt" => Some(width),
            _ => None,
        }
    }

    /// Completes the flow of a statement whose operands are bound.
    pub(super) fn finish_flow(&mut self) -> Decoded<()> {
        let spelling = self.instruction.spelling();
        match self.opcode() {
            "ld" | "st" => {
                let element = Qualifiers::new(spelling).take_type();
                self.flow.copied_bits = element.ok().map(|it| it.bits() as u8);
            }
            "mov" if self.elements(self.operand(1)?) > 1 => {
                self.flow.copied_bits = Some(ALL_COPIED);
            }
            "mma" => self.flow.spread = self.spread_of_product()?,
            _ => {}
        }
        self.flow.rule = match self.opcode() {
            "mov" | "activemask" => Rule::Pure(Derivation::Move),
            "ld" | "ldu" | "ldmatrix" => Rule::Pure(Derivation::Load),
            "st" | "red" if spelling.has(".async") => Rule::Sending,
            "st" | "stmatrix" if !spelling.has(".bulk") => Rule::Store,
            "wmma" if spelling.has(".load") => Rule::Pure(Derivation::Load),
            "wmma" if spelling.has(".store") => Rule::Store,
            "mma" | "wmma" => Rule::Pure(Derivation::Product),
            "wgmma" => return self.note_pipeline(),
            // These only compute an address from another.
            "cvta" | "isspacep" | "mapa" | "getctarank" => {
                for row in std::mem::take(&mut self.flow.addresses) {
                    let half = Output {
                        row,
                        is_wide: false,
                    };
                    self.flow.add_read(half.as_input(), 1, false);
                }
                Rule::Pure(Derivation::Arithmetic)
            }
            _ => return Ok(()),
        };
        if let Rule::Pure(Derivation::Move | Derivation::Load) = self.flow.rule {
            self.flow.algebra = Algebra::Same;
        }
        Ok(())
    }

    /// Only dense products of floats that have a NaN are simple, and only if all their operands are registers.
    fn spread_of_product(&self) -> Decoded<Spread> {
        let spelling = self.instruction.spelling();
        let count = |place| Ok(self.elements(self.operand(place)?));
        let counts: Decoded<Vec<usize>> = (1..=3).map(count).collect();
        let has_nans = [".f16", ".bf16", ".tf32"].iter().any(|it| spelling.has(it));
        Ok(match counts?[..] {
            [a, b, 4]
                if has_nans
                    && a == 2 * b
                    && self.operand(4).is_err()
                    && (self.flow.reads.len(), self.flow.writes.len()) == (a + b + 4, 4) =>
            {
                Spread::Fragments { rows_of_a: a as u8 }
            }
            _ => Spread::Unknown,
        })
    }

    fn note_pipeline(&mut self) -> Decoded<()> {
        let spelling = self.spelling();
        let ordering = self.meaning(spelling, || Ok(ORDERING.of(spelling)))?;
        let products = Some(Queue::Products);
        if ordering.starts == products {
            let (a, mut rows) = (self.operand(1)?, Vec::new());
            if self.elements(a) > 1 {
                let words = self.words_read(a, Type::B32)?;
                rows.extend(words.into_iter().flat_map(Input::rows));
            }
            self.flow.rule = Rule::Pure(Derivation::TileProduct);
            self.flow.pipeline = Some(Pipeline::Product(rows.into()));
        } else if ordering.commits == products {
            self.flow.pipeline = Some(Pipeline::Commit);
        } else if ordering.completes == products {
            let pending = self.integer(self.operand(0)?)? as u64;
            self.flow.pipeline = Some(Pipeline::Wait(pending));
        } else if ordering.role == Some(Role::RegisterFence) {
            self.flow.pipeline = Some(Pipeline::Fence);
        }
        Ok(())
    }
}

/// The flow of a step that fills a spare register.
pub(super) fn of_preparation(sources: &[Input], spare: Output) -> Flow {
    let mut flow = Flow {
        rule: Rule::Pure(Derivation::Rearrangement),
        ..Flow::default()
    };
    for (place, &source) in sources.iter().enumerate() {
        flow.add_read(source, place, false);
    }
    flow.add_write(spare, 64);
    flow
}
