//! Finds the undefined bits of a step's results by running it again with other values in the undefined bits of its inputs.
//!
//! A bit that changes depends on them. So no instruction must have a rule of its own, and a value that a step masks away,
//! does not select or does not read leaves no trace.

use smallvec::SmallVec;

use super::operands::{Act, define_results, undefined_lanes, watch};
use super::origins::Origins;
use super::{report, shadow, shortcuts, sums};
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

type Rows = SmallVec<[Row; 4]>;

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
    derive(context, flow, derivation, &overwritten, &in_memory, act)
}

/// Marks the results of a step that has just run on undefined inputs. `overwritten` has the inputs that it has replaced.
#[inline(never)]
fn derive(
    context: &mut Context<'_>,
    flow: &Flow,
    derivation: Derivation,
    overwritten: &[Row],
    in_memory: &[(usize, u64)],
    act: Act<'_>,
) -> Outcome {
    let (mut undefined, mut lanes) = (Rows::new(), Lanes::NONE);
    undefined.resize(flow.writes.len(), Row::default());
    if !shortcuts::foresee(context, flow, &mut undefined) {
        try_others(context, flow, derivation, overwritten, act, &mut undefined);
    }
    for bits in &undefined {
        lanes = lanes | shadow::lanes_with(&bits.0) & context.active();
    }
    if lanes.is_empty() {
        define_results(context, flow);
        return Ok(());
    }
    let mut origins = Origins::default();
    origins.add_inputs(context, flow, in_memory);
    for lane in (lanes - origins.lanes).iter() {
        if let Some(origin) = origins.blamed(lane) {
            origins.set(lane, origin);
        }
    }
    origins.lanes = report::unreported(context, &origins, origins.lanes & lanes);
    sums::name_result(context, flow.algebra, &mut origins);
    if !derivation.copies() {
        origins.computed = Lanes::ALL;
    } else if let Some(bits) = flow.copied_bits {
        origins.set_copied_bits(bits);
    }
    define_results(context, flow);
    for (place, (write, bits)) in flow.writes.iter().zip(&undefined).enumerate() {
        shadow::mark_row(context, write.row, place, &bits.0, &origins)?;
    }
    Ok(())
}

/// Sets the bits that differ in any trial, for each row that a step has written.
fn try_others(
    context: &mut Context<'_>,
    flow: &Flow,
    derivation: Derivation,
    overwritten: &[Row],
    act: Act<'_>,
    undefined: &mut [Row],
) {
    let (written, mut results) = (flow.writes.iter().map(|write| write.row), Rows::new());
    for row in written.clone() {
        results.push(context.registers.rows[row as usize]);
    }
    restore(context, flow.overwritten.iter().copied(), overwritten);
    let (lanes, mut inputs) = (undefined_lanes(context, flow), Inputs::default());
    inputs.save(context, flow);
    for &trial in trials(derivation, &results) {
        inputs.alter(context, trial);
        let mode = match trial {
            Trial::Filled(fill, _) => Mode::Filling(fill),
            Trial::Flipped | Trial::Equal => Mode::Flipping,
        };
        let has_failed = rehearse(context, mode, act).is_err();
        let (spreads, mut unsettled) = (truth(derivation == Derivation::Float), Lanes::NONE);
        for ((write, result), bits) in flow.writes.iter().zip(&results).zip(&mut *undefined) {
            let other = &context.registers.rows[write.row as usize].0;
            bits.0 = per_lane(|lane| {
                let differing = (other[lane] ^ result.0[lane] | truth(has_failed)) & write.mask;
                bits.0[lane] | differing | truth(differing != 0) & spreads & write.mask
            });
            unsettled = unsettled | shadow::lanes_with(&per_lane(|lane| bits.0[lane] ^ write.mask));
        }
        restore(context, flow.overwritten.iter().copied(), overwritten);
        if (unsettled & lanes).is_empty() && !derivation.reads_memory() {
            break;
        }
    }
    inputs.restore(context);
    restore(context, written, &results);
}

fn restore(context: &mut Context<'_>, rows: impl Iterator<Item = u32>, values: &[Row]) {
    for (row, value) in rows.zip(values) {
        context.registers.rows[row as usize] = *value;
    }
}

/// The inputs of a step that have undefined bits.
#[derive(Default)]
pub(super) struct Inputs(SmallVec<[Saved; 3]>);

struct Saved {
    read: Read,
    actual: Row,
    undefined: Row,
}

impl Inputs {
    pub fn save(&mut self, context: &Context<'_>, flow: &Flow) {
        let shadow = &context.warp.values.shadow;
        for &read in &flow.reads {
            if !(shadow.lanes(read.row) & context.active()).is_empty() {
                self.0.push(Saved {
                    read,
                    actual: context.registers.rows[read.row as usize],
                    undefined: Row(shadow.bits(read.row)),
                });
            }
        }
    }

    /// Replaces the undefined bits.
    pub fn alter(&self, context: &mut Context<'_>, trial: Trial) {
        let registers = &mut context.registers;
        for saved in &self.0 {
            let (read, actual, undefined) = (&saved.read, &saved.actual.0, &saved.undefined.0);
            let other = match (trial, read.partner) {
                (Trial::Filled(even, odd), _) => [filling(read, even, odd); LANES],
                (Trial::Equal, Some(partner)) if !read.is_predicate => *registers.row(partner),
                (Trial::Flipped | Trial::Equal, _) => per_lane(|lane| !actual[lane]),
            };
            registers.rows[read.row as usize].0 =
                per_lane(|lane| actual[lane] & !undefined[lane] | other[lane] & undefined[lane]);
        }
    }

    pub fn restore(&self, context: &mut Context<'_>) {
        for saved in &self.0 {
            context.registers.rows[saved.read.row as usize] = saved.actual;
        }
    }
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
