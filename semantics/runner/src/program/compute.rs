//! A form that maps registers to registers, with its operands bound.

use std::sync::Arc;

use ptxgen_forms::Operation;
use ptxgen_forms::number::{Element, Type};
use smallvec::SmallVec;

use crate::context::Context;
use crate::registers::{Input, LANES, Lanes, Output, Registers};
use crate::stop::{Outcome, Stop};

/// A form that has no loop of its own in `fast` takes about as long as so many steps.
const STEPS_OF_A_FORM: u64 = 8;

/// One word of each lane.
pub(crate) type Column = [u64; LANES];

#[derive(Clone)]
pub(crate) struct Compute {
    pub operation: Arc<Operation>,
    pub inputs: Vec<Input>,
    pub results: Vec<(Output, Type)>,
}

impl Compute {
    #[inline(never)]
    pub fn run(&self, context: &mut Context<'_>) -> Outcome {
        context.charge(STEPS_OF_A_FORM);
        let (active, registers) = (context.active(), &mut context.registers);
        let columns = self.room(&mut context.cluster.columns);
        if active.count() > LANES as u32 / 2 || self.operation.is_warp_wide() {
            for (column, &input) in columns.iter_mut().zip(&self.inputs) {
                *column = registers.read_wide(input);
            }
            self.evaluate(columns, LANES)?;
            self.write(registers, columns);
            return Ok(());
        }
        // A few lanes are computed side by side, and then put back in their places.
        for (column, &input) in columns.iter_mut().zip(&self.inputs) {
            for (place, lane) in active.iter().enumerate() {
                column[place] = registers.value(input, lane);
            }
        }
        self.evaluate(columns, active.count() as usize)?;
        for column in &mut columns[self.inputs.len()..] {
            spread(column, active);
        }
        self.write(registers, columns);
        Ok(())
    }

    /// A column for each input, and then one for each result.
    pub fn room<'c>(&self, columns: &'c mut Vec<Column>) -> &'c mut [Column] {
        let count = self.inputs.len() + self.results.len();
        if columns.len() < count {
            columns.resize(count, [0; LANES]);
        }
        &mut columns[..count]
    }

    /// Computes the results of the first entries of the columns.
    pub fn evaluate(&self, columns: &mut [Column], entries: usize) -> Outcome {
        let (inputs, results) = columns.split_at_mut(self.inputs.len());
        let inputs: SmallVec<[&[u64]; 8]> = inputs.iter().map(|it| &it[..entries]).collect();
        let mut results: SmallVec<[&mut [u64]; 4]> =
            results.iter_mut().map(|it| &mut it[..entries]).collect();
        let outcome = self.operation.run(&inputs, &mut results);
        outcome.map_err(|error| Stop::illegal(error.to_string()))
    }

    /// Writes the columns of results. A register that is wider than its result gets the result's sign.
    pub fn write(&self, registers: &mut Registers<'_>, columns: &mut [Column]) {
        for (column, &(output, value_type)) in
            columns[self.inputs.len()..].iter_mut().zip(&self.results)
        {
            if matches!(value_type.element, Element::Signed | Element::Predicate)
                && value_type.lanes == 1
            {
                let sign = 1u64 << (value_type.lane_bits - 1);
                for word in column.iter_mut() {
                    *word = (*word ^ sign).wrapping_sub(sign);
                }
            }
            registers.write_wide(output, column);
        }
    }
}

fn spread(column: &mut Column, lanes: Lanes) {
    let packed = *column;
    for (place, lane) in lanes.iter().enumerate() {
        column[lane] = packed[place];
    }
}
