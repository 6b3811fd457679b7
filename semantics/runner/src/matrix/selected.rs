//! Sparse metadata and block scales: one register, of which other operands select the lanes and the bits that count.

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_forms::number::{Type, low_bits};
use ptxgen_isa_model::fragment::Fragment;
use ptxgen_syntax::Operand;

use super::layouts::{curated_fragment, rows_of_warp};
use super::lockstep::uniform;
use crate::decode::{Decoded, Decoder, unsupported};
use crate::registers::{Input, LANES, Registers};
use crate::stop::{Outcome, Stop};

/// A selector has at most so many bits.
const SELECTOR_BITS: u32 = 16;

pub(super) struct Selected {
    register: Input,
    /// Each selector's name, as in the manual, and its value.
    selectors: Vec<(&'static str, Input)>,
    table: Arc<Table>,
}

struct Table {
    bits: u32,
    choices: Vec<Choice>,
}

struct Choice {
    selectors: Vec<u32>,
    /// The lane and the lowest bit of each element, row by row.
    holders: Vec<(usize, u32)>,
}

impl Selected {
    /// Binds the operand at a place, which the curated layouts know by `name`.
    pub fn decode(
        decoder: &mut Decoder<'_, '_>,
        place: usize,
        name: &str,
        selector_names: &[&'static str],
    ) -> Decoded<Self> {
        let (register, spelling) = (decoder.input_at(place, Type::B32)?, decoder.spelling());
        let following: &Operand<'_> = decoder.operand(place + 1)?;
        let values = decoder.inputs(following, Type::B32)?;
        if values.len() != selector_names.len() {
            return unsupported("one of its vectors has the wrong length");
        }
        let table = decoder.meaning(&format!("{spelling} {name}"), || {
            Table::new(
                &curated_fragment(spelling, name, selector_names)?,
                selector_names,
            )
        })?;
        let selectors = selector_names.iter().copied().zip(values).collect();
        Ok(Self {
            register,
            selectors,
            table,
        })
    }

    /// The elements, row by row.
    pub fn read(&self, registers: &Registers<'_>) -> Outcome<impl Iterator<Item = u8>> {
        let mut values = [0; 2];
        for (value, &(name, input)) in values.iter_mut().zip(&self.selectors) {
            let of_lanes = registers
                .read(input)
                .map(|bits| u64::from(bits) & low_bits(SELECTOR_BITS));
            *value = uniform(name, of_lanes)? as u32;
        }
        let values = &values[..self.selectors.len()];
        let Some(choice) = self.table.choices.iter().find(|it| it.selectors == values) else {
            let named = self.selectors.iter().zip(values);
            let given = named
                .map(|((name, _), value)| format!("{name} = {value}"))
                .join(" and ");
            return Err(Stop::illegal(format!("the form does not allow {given}")));
        };
        let (row, mask) = (
            registers.read(self.register),
            low_bits(self.table.bits) as u8,
        );
        Ok(choice
            .holders
            .iter()
            .map(move |&(lane, shift)| (row[lane] >> shift) as u8 & mask))
    }
}

impl Table {
    fn new(fragment: &Fragment, names: &[&str]) -> Decoded<Self> {
        // A layout leaves out a selector that can only be zero.
        let values_of = |name: &&str| {
            let selector = fragment.selectors.iter().find(|it| it.operand == *name);
            selector.map_or(vec![0], |it| fragment.choices(it))
        };
        let mut choices = Vec::new();
        for selectors in names.iter().map(values_of).multi_cartesian_product() {
            let value_of = |operand: &str| {
                names
                    .iter()
                    .position(|&it| it == operand)
                    .map_or(0, |at| selectors[at])
            };
            let mut cells = fragment.cells(value_of);
            cells.retain(|cell| (cell.thread as usize) < LANES);
            cells.sort_by_key(|cell| (cell.row, cell.column));
            if cells.len() != rows_of_warp(fragment) * fragment.columns as usize {
                return unsupported("PTX has no such shape for its types");
            }
            let holders = cells
                .iter()
                .map(|cell| (cell.thread as usize, cell.element * fragment.bits));
            choices.push(Choice {
                holders: holders.collect(),
                selectors,
            });
        }
        Ok(Self {
            bits: fragment.bits,
            choices,
        })
    }
}
