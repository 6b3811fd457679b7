//! The statements at which the threads of a warp exchange values.

use ptxgen_forms::number::Type;
use ptxgen_syntax::{Constant, Operand, OperandKind, Span};

use super::compute::{Column, Compute};
use crate::context::Context;
use crate::decode::{Decoded, Decoder};
use crate::program::Op;
use crate::registers::{Input, LANES, Lanes, Registers};
use crate::stop::Outcome;

/// A collective takes about as long as so many steps.
const STEPS_OF_A_COLLECTIVE: u64 = 8;

/// Stands for the mask in the forms from before sm_70, which act on the lanes that happen to run together.
static EVERY_LANE: [Operand<'_>; 1] = [Operand {
    span: Span { start: 0, end: 0 },
    kind: OperandKind::Constant(Constant::Integer(-1)),
}];

pub(crate) struct Collective {
    /// Lanes can meet at different statements, if those have the same spelling.
    pub spelling: String,
    pub members: Input,
    /// What the lanes compute. Its last input is the mask.
    pub compute: Option<Compute>,
}

pub(super) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    let spelling = decoder.spelling().to_owned();
    if decoder.opcode() == "activemask" {
        decoder.qualifiers.take_type()?;
        let result = decoder.output_at(0)?;
        return Ok(Op::act(move |context| {
            context.registers.fill(result, context.active().0.into());
            Ok(())
        }));
    }
    let has_mask = decoder.qualifiers.has("sync");
    let compute = if decoder.qualifiers.take("warp") {
        decoder.qualifiers.take("sync");
        None
    } else if has_mask {
        Some(Compute::decode(decoder, &spelling, &[])?)
    } else {
        Some(Compute::decode(
            decoder,
            &format!("{spelling}.sync"),
            &EVERY_LANE,
        )?)
    };
    let members = match compute.as_ref().and_then(|it| it.inputs.last()) {
        Some(&members) => members,
        None => decoder.input_at(0, Type::B32)?,
    };
    let collective = Collective {
        spelling,
        members,
        compute,
    };
    Ok(match has_mask {
        true => Op::Collective(Box::new(collective)),
        false => Op::act(move |context| collective.run(context, context.active())),
    })
}

impl Collective {
    /// All the lanes that the masks of the active ones name.
    #[inline]
    pub fn named_lanes(&self, registers: &Registers<'_>) -> Lanes {
        let masks = registers.read(self.members);
        if self.members.low.is_constant {
            return Lanes(masks[0]);
        }
        Lanes(
            registers
                .active
                .iter()
                .fold(0, |all, lane| all | masks[lane]),
        )
    }

    /// Runs the statement when all its threads are at it. Only those among `present` count.
    pub fn run(&self, context: &mut Context<'_>, present: Lanes) -> Outcome {
        let Some(compute) = &self.compute else {
            return Ok(());
        };
        context.charge(STEPS_OF_A_COLLECTIVE);
        let columns = compute.room(&mut context.cluster.columns);
        for (column, &input) in columns.iter_mut().zip(&compute.inputs) {
            *column = context.registers.read_wide(input);
        }
        Self::finish(compute, columns, &mut context.registers, present)
    }

    /// Computes from columns that hold the inputs, and writes the results of the active lanes.
    pub fn finish(
        compute: &Compute,
        columns: &mut [Column],
        registers: &mut Registers<'_>,
        present: Lanes,
    ) -> Outcome {
        for mask in &mut columns[compute.inputs.len() - 1] {
            *mask &= u64::from(present.0);
        }
        compute.evaluate(columns, LANES)?;
        compute.write(registers, columns);
        Ok(())
    }
}
