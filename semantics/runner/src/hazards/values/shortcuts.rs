//! The undefined bits of the commonest results, which are known without running the step again.

use super::operands::undefined_lanes;
use super::shadow;
use crate::context::Context;
use crate::program::dataflow::{Algebra, Flow, Spread};
use crate::registers::{Lanes, Row, per_lane};

/// So many neighbouring lanes hold one row of a product's A, or one column of its B.
const LANES_IN_GROUP: usize = 4;

/// Sets the undefined bits of each row that a step writes, if they are plain to see. Says whether they are.
#[inline]
pub(super) fn foresee(context: &Context<'_>, flow: &Flow, undefined: &mut [Row]) -> bool {
    let lanes = match (flow.spread, flow.algebra) {
        (Spread::Lane, _) => undefined_lanes(context, flow),
        (Spread::Fragments { rows_of_a }, _) => {
            of_product(context, flow, rows_of_a.into(), undefined);
            return true;
        }
        (_, Algebra::Sum(..) | Algebra::Difference(..)) if has_whole_terms(context, flow) => {
            undefined_lanes(context, flow)
        }
        _ => return false,
    };
    let truths = lanes.truths();
    for (bits, write) in undefined.iter_mut().zip(&flow.writes) {
        bits.0 = per_lane(|lane| truths[lane] & write.mask);
    }
    true
}

/// Whether a sum has one row, and each lane with an undefined term has one with no defined bit.
fn has_whole_terms(context: &Context<'_>, flow: &Flow) -> bool {
    let [sum] = flow.writes[..] else {
        return false;
    };
    let (shadow, mut left) = (&context.warp.values.shadow, undefined_lanes(context, flow));
    for read in &flow.reads {
        if shadow.lanes(read.row).overlaps(left) {
            let bits = shadow.bits(read.row);
            left = left & shadow::lanes_with(&per_lane(|lane| !bits[lane] & sum.mask));
        }
    }
    left.is_empty()
}

/// An element of a product is undefined if its row of A, its column of B or its element of C is.
fn of_product(context: &Context<'_>, flow: &Flow, rows_of_a: usize, undefined: &mut [Row]) {
    let shadow = &context.warp.values.shadow;
    let (factors, c) = flow.reads.split_at(flow.reads.len() - undefined.len());
    let (mut halves_of_a, mut b) = ([Lanes::NONE; 2], Lanes::NONE);
    for (place, read) in factors.iter().enumerate() {
        // A's registers take turns between its upper and its lower eight rows.
        let lanes = if place < rows_of_a {
            &mut halves_of_a[place % 2]
        } else {
            &mut b
        };
        *lanes = *lanes | shadow.lanes(read.row);
    }
    let has_group =
        |lanes: Lanes, group: usize| lanes.overlaps(Lanes(0b1111 << (group * LANES_IN_GROUP)));
    for (place, (bits, c)) in undefined.iter_mut().zip(c).enumerate() {
        let fed = Lanes::ALL.filter(|lane| {
            let (row, column) = (lane / LANES_IN_GROUP, lane % LANES_IN_GROUP * 2 + place % 2);
            has_group(halves_of_a[place / 2], row) || has_group(b, column)
        });
        bits.0 = (fed | shadow.lanes(c.row)).truths();
    }
}
