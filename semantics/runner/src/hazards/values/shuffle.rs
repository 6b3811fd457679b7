//! `shfl`, whose result is also undefined where it reads a lane that takes no part.

use super::operands::{Act, define_results, undefined_lanes};
use super::origin::{Origin, Source};
use super::shadow;
use crate::context::Context;
use crate::program::compute::Compute;
use crate::program::dataflow::Flow;
use crate::registers::{LANES, Lanes, per_lane};
use crate::stop::Outcome;

pub(super) fn run(
    context: &mut Context<'_>,
    flow: &Flow,
    compute: &Compute,
    act: Act<'_>,
) -> Outcome {
    let (&[value, lane_operand, bounds, mask], active) = (&compute.inputs[..], context.active())
    else {
        return act(context);
    };
    let masks = *context.registers.read(mask);
    let members = masks.iter().fold(active.0, |all, mask| all & mask);
    let mut undefined = Vec::new();
    if Lanes(members) != Lanes::ALL || !undefined_lanes(context, flow).is_empty() {
        let (sources, shadow) = (sources(context, compute)?, &context.warp.values.shadow);
        let row_of_value = value.rows().next();
        let bits = row_of_value.map_or([0; LANES], |row| shadow.bits(row));
        for lane in active.iter() {
            let source = sources[lane];
            let mut controls = lane_operand.rows().chain(bounds.rows()).chain(mask.rows());
            if let Some(row) = controls.find(|&row| shadow.lanes(row).has(lane)) {
                let origin = Origin::of_row(context, row, lane).computed();
                undefined.push((lane, u32::MAX, origin));
            } else if !(Lanes(masks[lane]) & active).has(source) {
                let origin = Origin::here(context, lane, Source::AbsentLane(source as u8));
                undefined.push((lane, u32::MAX, origin.computed()));
            } else if let Some(row) = row_of_value
                && bits[source] != 0
            {
                undefined.push((lane, bits[source], Origin::of_row(context, row, source)));
            }
        }
    }
    act(context)?;
    define_results(context, flow);
    let (result, _) = compute.results[0];
    if flow.writes.iter().any(|write| write.row == result.row) {
        for (lane, bits, origin) in undefined {
            shadow::mark(context, result.row, lane, bits, origin)?;
        }
    }
    Ok(())
}

/// The lane that each lane reads, which is what it would get if every lane gave its own number.
fn sources(context: &mut Context<'_>, compute: &Compute) -> Outcome<[usize; LANES]> {
    let columns = compute.room(&mut context.cluster.columns);
    for (column, &input) in columns.iter_mut().zip(&compute.inputs) {
        *column = context.registers.read_wide(input);
    }
    columns[0] = per_lane(|lane| lane as u64);
    compute.evaluate(columns, LANES)?;
    Ok(columns[compute.inputs.len()].map(|lane| lane as usize % LANES))
}
