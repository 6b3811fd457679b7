//! The origins of a whole row, which most steps pass on at once.

use super::origin::{Origin, Reading, Source, scrambled, serial_numbers};
use crate::context::Context;
use crate::program::dataflow::Flow;
use crate::registers::{LANES, Lanes, per_lane};

#[derive(Debug)]
pub(super) struct Origins {
    /// The lanes that have an origin.
    pub lanes: Lanes,
    pub computed: Lanes,
    pub names: [u32; LANES],
    readings: [Reading; LANES],
}

impl Default for Origins {
    fn default() -> Self {
        let unused = Reading {
            source: Source::Memory(0),
            step: 0,
            rank: 0,
            warp: 0,
            lane: 0,
            is_in_gap: false,
            copied_bits: 0,
        };
        Self {
            lanes: Lanes::NONE,
            computed: Lanes::NONE,
            names: [0; LANES],
            readings: [unused; LANES],
        }
    }
}

impl Origins {
    #[inline]
    pub fn get(&self, lane: usize) -> Option<Origin> {
        self.lanes.has(lane).then(|| Origin {
            reading: self.readings[lane],
            is_computed: self.computed.has(lane),
            name: self.names[lane],
        })
    }

    /// A lane whose own inputs are defined got its undefined bits from another.
    pub fn blamed(&self, lane: usize) -> Option<Origin> {
        self.get(lane).or_else(|| self.get(self.lanes.first()))
    }

    #[inline]
    pub fn set(&mut self, lane: usize, origin: Origin) {
        let only = Lanes::only(lane);
        self.lanes = self.lanes | only;
        self.computed = match origin.is_computed {
            true => self.computed | only,
            false => self.computed - only,
        };
        (self.readings[lane], self.names[lane]) = (origin.reading, origin.name);
    }

    /// Copies some lanes, which the other has.
    #[inline]
    pub fn copy(&mut self, other: &Self, lanes: Lanes) {
        if lanes.covers(self.lanes) {
            (self.readings, self.names) = (other.readings, other.names);
        } else {
            for lane in lanes.iter() {
                (self.readings[lane], self.names[lane]) = (other.readings[lane], other.names[lane]);
            }
        }
        self.lanes = self.lanes | lanes;
        self.computed = (self.computed - lanes) | (other.computed & lanes);
    }

    /// Takes the origins of a row for those of some lanes that have none, or one that is not computed if the row's is.
    pub fn add_row(&mut self, context: &Context<'_>, row: u32, lanes: Lanes) {
        let shadow = &context.warp.values.shadow;
        let mut unwritten = shadow.lanes(row) & lanes;
        if let Some(known) = shadow.origins(row) {
            let better =
                (known.lanes - self.lanes) | (known.lanes & (known.computed - self.computed));
            if !(unwritten & better).is_empty() {
                self.copy(known, unwritten & better);
            }
            unwritten = unwritten - known.lanes;
        }
        for lane in (unwritten - self.lanes).iter() {
            self.set(lane, Origin::of_row(context, row, lane));
        }
    }

    /// Takes the origins of a step's undefined inputs: those in memory if there are any, and else those in registers.
    pub fn add_inputs(&mut self, context: &Context<'_>, flow: &Flow, in_memory: &[(usize, u64)]) {
        let active = context.active();
        for &(lane, generic) in in_memory {
            // A read that all lanes share is made as lane 0.
            let lane = if active.has(lane) {
                lane
            } else {
                active.first()
            };
            if !self.lanes.has(lane) {
                self.set(lane, Origin::of_byte(context, generic, lane));
            }
        }
        if in_memory.is_empty() {
            for read in &flow.reads {
                self.add_row(context, read.row, active);
            }
        }
    }

    pub fn set_copied_bits(&mut self, bits: u8) {
        for reading in &mut self.readings {
            reading.copied_bits = bits;
        }
    }

    /// Makes every lane's value a new one.
    pub fn rename(&mut self, context: &mut Context<'_>) {
        let first = serial_numbers(context);
        self.names = per_lane(|lane| scrambled(first + lane as u32, u32::MAX));
    }
}
