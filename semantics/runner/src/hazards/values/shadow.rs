//! The undefined bits of a warp's registers.

use super::origin::Origin;
use crate::context::Context;
use crate::program::dataflow::Brief;
use crate::registers::{LANES, Lanes, Output, per_lane};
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
    origins: [Option<Origin>; LANES],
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
            for lane in lanes.iter() {
                detail.origins[lane] = None;
            }
        }
        self.define(Output::SINK.row, lanes);
    }

    fn detail(&self, row: u32) -> Option<&Detail> {
        self.details.get(self.place(row))?.as_deref()
    }

    /// The undefined bits of each lane.
    pub fn bits(&self, row: u32) -> [u32; LANES] {
        let (lanes, detail) = (self.lanes(row), self.detail(row));
        per_lane(|lane| match detail {
            _ if !lanes.has(lane) => 0,
            Some(detail) if detail.origins[lane].is_some() => detail.bits[lane],
            _ => u32::MAX,
        })
    }

    /// Gives `None` for an undefined lane that has never been written.
    pub fn origin(&self, row: u32, lane: usize) -> Option<Origin> {
        self.detail(row)?.origins[lane]
    }
}

/// Makes some more bits of one lane of a row undefined. The lane has been written.
#[inline]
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
    if !shadow.lanes[place].has(lane) {
        detail.bits[lane] = 0;
    }
    detail.bits[lane] |= bits;
    detail.origins[lane] = Some(origin);
    shadow.lanes[place] = shadow.lanes[place] | Lanes::only(lane);
    Ok(())
}
