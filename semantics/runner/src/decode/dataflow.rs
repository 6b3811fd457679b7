//! Says how values flow through a statement. The decoder lists the rows as it binds the operands.

use ptxgen_forms::number::Type;
use ptxgen_isa_model::ordering::{ORDERING, Queue, Role};

use super::common::Decoded;
use super::decoder::Decoder;
use crate::program::compute::Compute;
use crate::program::dataflow::{Algebra, Derivation, Flow, Pipeline, Rule};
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

    /// Completes the flow of a statement whose operands are bound.
    pub(super) fn finish_flow(&mut self) -> Decoded<()> {
        let spelling = self.instruction.spelling();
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
