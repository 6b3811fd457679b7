//! Finds the undefined bits of a step's results by running it again with other values in the undefined bits of its inputs.
//!
//! A bit that changes depends on them. So no instruction needs a rule of its own, and a value that a step masks away,
//! does not select or does not read leaves no trace.

use smallvec::SmallVec;

use super::follow::{Act, define_results, undefined_lanes, watch};
use super::origin::Origins;
use super::{shadow, sums};
use crate::context::Context;
use crate::memory::marks::Mode;
use crate::program::dataflow::{Derivation, Flow, Read};
use crate::registers::{LANES, Lanes, Row, per_lane, truth};
use crate::stop::Outcome;

/// What replaces the undefined bits.
#[derive(Debug, Clone, Copy)]
pub(super) enum Trial {
    Flipped,
    /// Every byte of the even inputs is the first of these, and of the odd ones the second.
    Filled(u8, u8),
    /// The bits of the input that a comparison would compare with.
    Equal,
}

/// This is a NaN in every float format that has one.
const ONES: Trial = Trial::Filled(0xff, 0xff);
const ZEROS: Trial = Trial::Filled(0, 0);
/// The first is a great number as a float and as a signed integer, and the second is its complement.
const UNLIKE: Trial = Trial::Filled(0x7b, 0x84);
const SWAPPED: Trial = Trial::Filled(0x84, 0x7b);
/// This is a float far below zero.
const NEGATIVE: Trial = Trial::Filled(0xfb, 0xfb);

fn trials(derivation: Derivation, results: &[Row]) -> &'static [Trial] {
    let is_nan = |word: &u32| word >> 16 & 0x7fff == 0x7fff || word & 0x7fff == 0x7fff;
    match derivation {
        Derivation::Move | Derivation::Load => &[Trial::Flipped],
        Derivation::Rearrangement => &[Trial::Flipped, ONES, ZEROS, UNLIKE],
        Derivation::Arithmetic | Derivation::Float => {
            &[ONES, UNLIKE, SWAPPED, ZEROS, NEGATIVE, Trial::Equal]
        }
        // Products are slow, and a NaN shows in every sum that is not one already.
        _ if results.iter().flat_map(|row| &row.0).any(is_nan) => &[ONES, ZEROS],
        Derivation::Product | Derivation::TileProduct => &[ONES],
    }
}

type Rows = SmallVec<[Row; 2]>;

/// Runs a step that has no effect.
#[inline]
pub(super) fn run(
    context: &mut Context<'_>,
    flow: &Flow,
    derivation: Derivation,
    act: Act<'_>,
) -> Outcome {
    let lanes = undefined_lanes(context, flow);
    if lanes.is_empty() && !derivation.reads_memory() {
        act(context)?;
        define_results(context, flow);
        return Ok(());
    }
    let mut overwritten = Rows::new();
    for &row in &flow.overwritten {
        overwritten.push(context.registers.rows[row as usize]);
    }
    let (outcome, in_memory) = watch(context, act);
    outcome?;
    if lanes.is_empty() && in_memory.is_empty() {
        define_results(context, flow);
        return Ok(());
    }
    let origins = Origins::of_inputs(context, flow, &in_memory);
    let undefined = undefined_results(context, flow, derivation, &overwritten, act);
    for lane in context.active().iter() {
        let is_undefined = undefined.iter().any(|bits| bits.0[lane] != 0);
        let origin = match origins.of(lane).filter(|_| is_undefined) {
            Some(origin) if !matches!(derivation, Derivation::Move | Derivation::Load) => {
                sums::origin_of_result(context, flow.algebra, lane, origin)
            }
            origin => origin,
        };
        for (place, (write, bits)) in flow.writes.iter().zip(&undefined).enumerate() {
            let only = Lanes::only(lane);
            context.warp.values.shadow.define(write.row, only);
            if let Some(mut origin) = origin {
                origin.is_computed |= !derivation.copies();
                shadow::mark(
                    context,
                    write.row,
                    lane,
                    bits.0[lane],
                    origin.of_word(place),
                )?;
            }
        }
    }
    Ok(())
}

/// The undefined bits of each row that a step has just written. `overwritten` has the inputs that it has replaced.
#[inline(never)]
fn undefined_results(
    context: &mut Context<'_>,
    flow: &Flow,
    derivation: Derivation,
    overwritten: &[Row],
    act: Act<'_>,
) -> Rows {
    let written = flow.writes.iter().map(|write| write.row);
    let results = Rows::from_iter(
        written
            .clone()
            .map(|row| context.registers.rows[row as usize]),
    );
    let mut undefined = Rows::from_elem(Row::default(), results.len());
    let lanes = undefined_lanes(context, flow);
    for &trial in trials(derivation, &results) {
        restore(context, flow.overwritten.iter().copied(), overwritten);
        let inputs = alter(context, flow, trial);
        let mode = match trial {
            Trial::Filled(fill, _) => Mode::Filling(fill),
            Trial::Flipped | Trial::Equal => Mode::Flipping,
        };
        let has_failed = rehearse(context, mode, act).is_err();
        let mut are_settled = true;
        for ((write, result), undefined) in flow.writes.iter().zip(&results).zip(&mut undefined) {
            let other = &context.registers.rows[write.row as usize].0;
            undefined.0 = per_lane(|lane| {
                let bits = (undefined.0[lane] | other[lane] ^ result.0[lane]) & write.mask;
                let is_whole = has_failed || bits != 0 && derivation == Derivation::Float;
                if is_whole { write.mask } else { bits }
            });
            let whole = per_lane(|lane| truth(undefined.0[lane] == write.mask));
            are_settled &= Lanes::of(&whole).covers(lanes);
        }
        inputs.restore(context);
        if are_settled && !derivation.reads_memory() {
            break;
        }
    }
    restore(context, written, &results);
    undefined
}

fn restore(context: &mut Context<'_>, rows: impl Iterator<Item = u32>, values: &[Row]) {
    for (row, value) in rows.zip(values) {
        context.registers.rows[row as usize] = *value;
    }
}

/// The true values of the rows that a trial has changed.
pub(super) struct Altered(SmallVec<[(u32, Row); 3]>);

impl Altered {
    pub fn restore(&self, context: &mut Context<'_>) {
        for &(row, value) in &self.0 {
            context.registers.rows[row as usize] = value;
        }
    }
}

/// Replaces the undefined bits of a step's inputs.
pub(super) fn alter(context: &mut Context<'_>, flow: &Flow, trial: Trial) -> Altered {
    let (shadow, registers) = (&context.warp.values.shadow, &mut context.registers);
    let mut altered = Altered(SmallVec::new());
    for read in &flow.reads {
        let is_undefined = !(shadow.lanes(read.row) & registers.active).is_empty();
        if !is_undefined || altered.0.iter().any(|&(row, _)| row == read.row) {
            continue;
        }
        let (actual, undefined) = (registers.rows[read.row as usize], shadow.bits(read.row));
        let other = match (trial, read.partner) {
            (Trial::Filled(even, odd), _) => [filling(read, even, odd); LANES],
            (Trial::Equal, Some(partner)) if !read.is_predicate => *registers.row(partner),
            (Trial::Flipped | Trial::Equal, _) => per_lane(|lane| !actual.0[lane]),
        };
        registers.rows[read.row as usize].0 =
            per_lane(|lane| actual.0[lane] & !undefined[lane] | other[lane] & undefined[lane]);
        altered.0.push((read.row, actual));
    }
    altered
}

fn filling(read: &Read, even: u8, odd: u8) -> u32 {
    let byte = if read.is_odd { odd } else { even };
    if read.is_predicate {
        truth(byte & 1 == 1)
    } else {
        u32::from_le_bytes([byte; 4])
    }
}

/// Runs a step again, so that it changes only registers.
pub(super) fn rehearse(context: &mut Context<'_>, mode: Mode, act: Act<'_>) -> Outcome {
    let before = (context.steps_left, context.poll, context.memory.has_changed);
    context.memory.probe.mode = mode;
    let outcome = act(context);
    context.memory.probe.mode = Mode::Plain;
    (context.steps_left, context.poll, context.memory.has_changed) = before;
    outcome
}
