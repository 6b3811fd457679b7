//! The undefined bits of a warp's registers.

use super::origin::{Origin, scrambled};
use super::origins::Origins;
use crate::context::Context;
use crate::program::dataflow::Brief;
use crate::registers::{LANES, Lanes, Output, per_lane, truth};
use crate::stop::Outcome;

/// Rows count from the start of the running function's frame.
#[derive(Debug, Default)]
pub(super) struct Shadow {
    first_row: usize,
    /// The lanes that have passed an undefined guard, and whose registers do not show that yet.
    pub in_doubt: Lanes,
    /// For each row of all frames, the lanes in which any bit is undefined.
    lanes: Vec<Lanes>,
    /// This grows only as far as the last row to which an undefined value has been written.
    details: Vec<Option<Box<Detail>>>,
}

/// The undefined values that have been written to a row. An undefined lane with no origin has never been written.
#[derive(Debug, Default)]
struct Detail {
    bits: [u32; LANES],
    origins: Origins,
}

impl Shadow {
    /// Turns to a frame. `rows` counts its own, and those of any frame above it.
    #[inline]
    pub fn turn_to(&mut self, first_row: usize, rows: usize) {
        self.first_row = first_row;
        if self.lanes.len() < first_row + rows {
            self.lanes.resize(first_row + rows, Lanes::ALL);
            self.define(Output::SINK.row, Lanes::ALL);
        }
    }

    #[inline(always)]
    pub fn place(&self, row: u32) -> usize {
        self.first_row + row as usize
    }

    #[inline(always)]
    pub fn lanes(&self, row: u32) -> Lanes {
        self.lanes[self.place(row)]
    }

    /// Defines a step's results if its inputs are defined, and says whether they are.
    #[inline(always)]
    pub fn passes(&mut self, brief: &Brief, active: Lanes) -> bool {
        let (rows, mut undefined) = (&mut self.lanes[self.first_row..], self.in_doubt);
        for row in brief.reads {
            let Some(&lanes) = rows.get(row as usize) else {
                return false;
            };
            undefined = undefined | lanes;
        }
        if !(undefined & active).is_empty() {
            return false;
        }
        for row in brief.writes {
            // Most rows are defined already, and a store would delay the next step's loads.
            if let Some(lanes) = rows.get_mut(row as usize)
                && !lanes.is_empty()
            {
                *lanes = *lanes - active;
            }
        }
        true
    }

    #[inline(always)]
    pub fn define(&mut self, row: u32, lanes: Lanes) {
        let place = self.place(row);
        self.lanes[place] = self.lanes[place] - lanes;
    }

    /// Makes some lanes of a new frame's rows unwritten.
    pub fn clear(&mut self, rows: usize, lanes: Lanes) {
        for undefined in &mut self.lanes[self.first_row..][..rows] {
            *undefined = *undefined | lanes;
        }
        let details = self.details.iter_mut().skip(self.first_row).take(rows);
        for detail in details.flatten() {
            detail.origins.lanes = detail.origins.lanes - lanes;
        }
        self.define(Output::SINK.row, lanes);
    }

    fn detail(&self, row: u32) -> Option<&Detail> {
        self.details.get(self.place(row))?.as_deref()
    }

    /// The undefined bits of each lane.
    pub fn bits(&self, row: u32) -> [u32; LANES] {
        let undefined = self.lanes(row).truths();
        let Some(detail) = self.detail(row) else {
            return undefined;
        };
        let written = detail.origins.lanes.truths();
        per_lane(|lane| undefined[lane] & (detail.bits[lane] | !written[lane]))
    }

    /// The origins of the lanes that have been written. They count only for those that are undefined.
    pub fn origins(&self, row: u32) -> Option<&Origins> {
        Some(&self.detail(row)?.origins)
    }
}

/// The names of the values in a row, which count only for some undefined lanes.
pub(super) fn names(context: &Context<'_>, row: u32, lanes: Lanes) -> [u32; LANES] {
    let known = context.warp.values.shadow.origins(row);
    let (mut names, written) = known.map_or(([0; LANES], Lanes::NONE), |it| (it.names, it.lanes));
    for lane in (lanes - written).iter() {
        names[lane] = Origin::of_row(context, row, lane).name;
    }
    names
}

/// A row's detail and its undefined lanes, in order to change them.
#[inline]
fn open<'c>(context: &'c mut Context<'_>, row: u32) -> Outcome<(&'c mut Detail, &'c mut Lanes)> {
    let shadow = &mut context.warp.values.shadow;
    let place = shadow.place(row);
    if shadow.details.len() <= place {
        shadow.details.resize_with(place + 1, || None);
    }
    if shadow.details[place].is_none() {
        let bytes = size_of::<Detail>() as u64;
        context.cluster.budget.take_aside_for(bytes)?;
    }
    let detail = shadow.details[place].get_or_insert_default();
    Ok((detail, &mut shadow.lanes[place]))
}

/// Makes some more bits of one lane of a row undefined. The lane has been written.
pub(super) fn mark(
    context: &mut Context<'_>,
    row: u32,
    lane: usize,
    bits: u32,
    origin: Origin,
) -> Outcome {
    if bits == 0 {
        return Ok(());
    }
    let (detail, undefined) = open(context, row)?;
    if !undefined.has(lane) {
        detail.bits[lane] = 0;
    }
    detail.bits[lane] |= bits;
    detail.origins.set(lane, origin);
    *undefined = *undefined | Lanes::only(lane);
    Ok(())
}

/// Gives undefined bits to the lanes of a row that have an origin. The row is a step's result with the number `place`.
pub(super) fn mark_row(
    context: &mut Context<'_>,
    row: u32,
    place: usize,
    bits: &[u32; LANES],
    origins: &Origins,
) -> Outcome {
    let lanes = origins.lanes & lanes_with(bits);
    if lanes.is_empty() {
        return Ok(());
    }
    let ((detail, undefined), chosen) = (open(context, row)?, lanes.truths());
    detail.bits = per_lane(|lane| bits[lane] & chosen[lane] | detail.bits[lane] & !chosen[lane]);
    detail.origins.copy(origins, lanes);
    if place > 0 {
        for lane in lanes.iter() {
            detail.origins.names[lane] = scrambled(origins.names[lane], place as u32);
        }
    }
    *undefined = *undefined | lanes;
    Ok(())
}

/// The lanes in which any bit is set.
#[inline(always)]
pub(super) fn lanes_with(bits: &[u32; LANES]) -> Lanes {
    Lanes::of(&per_lane(|lane| truth(bits[lane] != 0)))
}
