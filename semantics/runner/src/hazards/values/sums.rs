//! Undefined values that cancel.
//!
//! An exclusive prefix sum is the inclusive one less the thread's own item, so it is defined even if that item is not.
//! Each undefined value has an arbitrary name, and the name of a sum of integers is the sum of the names. A name of
//! zero means that nothing undefined is left.

use super::origins::Origins;
use super::shadow;
use crate::context::Context;
use crate::program::dataflow::Algebra;
use crate::registers::{Input, LANES, Lanes, per_lane};

/// Turns the origins of a step's inputs into those of its result. A lane whose result is defined after all loses its.
pub(super) fn name_result(context: &mut Context<'_>, algebra: Algebra, origins: &mut Origins) {
    match algebra {
        Algebra::Same => {}
        Algebra::Sum(a, b) => {
            let (a, b) = (names(context, a), names(context, b));
            origins.names = per_lane(|lane| a[lane].wrapping_add(b[lane]));
        }
        Algebra::Difference(a, b) => {
            let (a, b) = (names(context, a), names(context, b));
            origins.names = per_lane(|lane| a[lane].wrapping_sub(b[lane]));
        }
        Algebra::Choice { a, b, predicate } => {
            origins.rename(context);
            let mut certain = origins.lanes;
            for row in predicate.rows() {
                certain = certain - context.warp.values.shadow.lanes(row);
            }
            let first = certain & Lanes::of(context.registers.read(predicate));
            origins.lanes = origins.lanes - certain;
            for (input, lanes) in [(a, first), (b, certain - first)] {
                for row in input.rows() {
                    origins.add_row(context, row, lanes);
                }
            }
        }
        Algebra::Other => origins.rename(context),
    }
    origins.lanes = origins.lanes & shadow::lanes_with(&origins.names);
}

/// The name of each lane's value, which is zero for a defined one.
fn names(context: &Context<'_>, input: Input) -> [u32; LANES] {
    let (mut names, mut left) = ([0; LANES], context.active());
    for row in input.rows() {
        let lanes = context.warp.values.shadow.lanes(row) & left;
        if !lanes.is_empty() {
            let (of_row, chosen) = (shadow::names(context, row, lanes), lanes.truths());
            names = per_lane(|lane| names[lane] | of_row[lane] & chosen[lane]);
            left = left - lanes;
        }
    }
    names
}
