//! A statement at which the threads of a warp exchange values, with its operands bound.

use super::compute::{Column, Compute};
use crate::context::Context;
use crate::registers::{Input, LANES, Lanes, Registers};
use crate::stop::Outcome;

/// A collective takes about as long as so many steps.
const STEPS_OF_A_COLLECTIVE: u64 = 8;

pub(crate) struct Collective {
    /// Lanes can meet at different statements, if those have the same spelling.
    pub spelling: String,
    pub members: Input,
    /// What the lanes compute. Its last input is the mask.
    pub compute: Option<Compute>,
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
        self.observe(context, present);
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

    #[inline(always)]
    pub fn observe(&self, context: &mut Context<'_>, present: Lanes) {
        if context.grid.finds_hazards {
            let masks = *context.registers.read(self.members);
            context.observe(|it| it.collective(&masks, present));
        }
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
