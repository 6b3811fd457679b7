//! Undefined values that cancel.
//!
//! An exclusive prefix sum is the inclusive one less the thread's own item, so it is defined even if that item is not.
//! Each undefined value has an arbitrary name, and the name of a sum of integers is the sum of the names. A name of
//! zero means that nothing undefined is left.

use super::origin::Origin;
use crate::context::Context;
use crate::program::dataflow::Algebra;
use crate::registers::Input;

/// The origin of one lane's result, or `None` if the result is defined after all. `blamed` is that of any undefined input.
pub(super) fn origin_of_result(
    context: &mut Context<'_>,
    algebra: Algebra,
    lane: usize,
    blamed: Origin,
) -> Option<Origin> {
    let name = |input: Input| origin_of(context, input, lane).map_or(0, |origin| origin.name);
    let name = match algebra {
        Algebra::Sum(a, b) => name(a).wrapping_add(name(b)),
        Algebra::Difference(a, b) => name(a).wrapping_sub(name(b)),
        Algebra::Choice { a, b, predicate } if origin_of(context, predicate, lane).is_none() => {
            let is_first = context.registers.read(predicate)[lane] != 0;
            return origin_of(context, if is_first { a } else { b }, lane);
        }
        Algebra::Choice { .. } | Algebra::Other => return Some(blamed.renamed(context)),
    };
    (name != 0).then_some(Origin { name, ..blamed })
}

fn origin_of(context: &Context<'_>, input: Input, lane: usize) -> Option<Origin> {
    let shadow = &context.warp.values.shadow;
    let row = input.rows().find(|&row| shadow.lanes(row).has(lane))?;
    Some(Origin::of_row(context, row, lane))
}
