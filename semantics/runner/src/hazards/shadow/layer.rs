//! The latest accesses of one owner to the bytes of a line.

use super::line::LINE_BYTES;
use super::touch::{Bytes, Run, Touch, bytes_at};
use super::visit::{Mark, Owner};
use crate::registers::Lanes;

#[derive(Debug)]
pub(super) struct Layer {
    pub owner: Owner,
    /// The marks of other bytes mean nothing.
    pub bytes: Bytes,
    /// No mark has a later time.
    pub latest: u32,
    /// Whether the owner has accessed any byte twice.
    pub has_repeats: bool,
    /// Whether no other owner has made a strong write to the layer's bytes since its latest access.
    pub is_current: bool,
    marks: Marks,
}

#[derive(Debug)]
enum Marks {
    /// One touch made all the accesses.
    Run(Mark, Run),
    Each(Box<[Mark]>),
}

impl Layer {
    pub fn new(owner: Owner, mark: Mark, touch: &Touch) -> Self {
        Self {
            owner,
            bytes: touch.bytes,
            latest: mark.time,
            has_repeats: false,
            is_current: true,
            marks: Marks::Run(mark, touch.run),
        }
    }

    /// The memory that the layer takes.
    pub fn weight(&self) -> usize {
        match &self.marks {
            Marks::Run(..) => size_of::<Self>(),
            Marks::Each(marks) => size_of::<Self>() + size_of_val(&**marks),
        }
    }

    /// Whether each byte that the layer shares with a touch was accessed by the same lane alone, or else by some time.
    #[inline]
    pub fn has_lanes_of(&self, touch: &Touch, time: u32) -> bool {
        let shift = self.owner.manner.shift;
        match self.marks {
            Marks::Run(mark, Run { stride: 0, .. }) => {
                mark.lanes == touch.lanes && mark.lanes.count() == 1
            }
            Marks::Run(_, run) => run == touch.run && touch.size == 1 << shift,
            Marks::Each(ref marks) => {
                let is_own = |(lane, offset): (usize, usize)| {
                    let mark = &marks[offset >> shift];
                    mark.lanes == Lanes::only(lane) || mark.time <= time
                };
                touch.size == 1 << shift && touch.places().all(is_own)
            }
        }
    }

    /// The latest access to one of the layer's bytes.
    #[inline(always)]
    pub fn mark_at(&self, byte: usize) -> Mark {
        let shift = self.owner.manner.shift;
        match self.marks {
            Marks::Each(ref marks) => marks[byte >> shift],
            Marks::Run(mark, Run { stride: 0, .. }) => mark,
            Marks::Run(
                mark,
                Run {
                    first_lane,
                    offset,
                    stride,
                },
            ) => {
                let index =
                    ((byte >> shift << shift) as i32 - i32::from(offset)) / i32::from(stride);
                let lanes = Lanes::only(usize::from(first_lane) + index as usize);
                mark.by(lanes)
            }
        }
    }

    /// Adds a touch whose lanes are those of the mark. Returns by how much the layer's weight grows.
    #[inline(always)]
    pub fn add(&mut self, mark: Mark, touch: &Touch) -> usize {
        let growth = match self.marks {
            Marks::Run(..) => self.add_to_run(mark, touch),
            Marks::Each(_) => 0,
        };
        if let Marks::Each(marks) = &mut self.marks {
            let (shift, first) = (self.owner.manner.shift, usize::from(touch.run.offset));
            if touch.run.stride != 0 {
                for (lane, offset) in touch.places() {
                    marks[offset >> shift].add(mark.by(Lanes::only(lane)));
                }
            } else if touch.size == 1 << shift && first >> shift << shift == first {
                marks[first >> shift].add(mark);
            } else {
                let units = first >> shift..((first + touch.size - 1) >> shift) + 1;
                marks[units].iter_mut().for_each(|old| old.add(mark));
            }
        }
        self.has_repeats |= self.bytes & touch.bytes != 0;
        self.bytes |= touch.bytes;
        self.latest = self.latest.max(mark.time);
        growth
    }

    /// Adds one lane's access, and says so, if each unit has its own mark.
    #[inline(always)]
    pub fn repeat(&mut self, mark: Mark, offset: usize, shift: u8) -> bool {
        let Marks::Each(marks) = &mut self.marks else {
            return false;
        };
        let old = &mut marks[offset >> shift];
        old.add(mark);
        // No lane's bytes lie in both halves of the line, and a shift within a half is much quicker.
        let bits = Bytes::from(u64::MAX >> (u64::BITS - (1 << shift)) << (offset % 64));
        self.bytes |= if offset < 64 { bits } else { bits << 64 };
        (self.latest, self.has_repeats) = (self.latest.max(mark.time), true);
        true
    }

    /// Spreads the layer, unless one run can stand for both touches.
    fn add_to_run(&mut self, mark: Mark, touch: &Touch) -> usize {
        let Marks::Run(old, run) = &mut self.marks else {
            return 0;
        };
        let has_same_lanes = *run == touch.run && mark.lanes.covers(old.lanes);
        let is_superseded = old.time < mark.time || old.time == mark.time && has_same_lanes;
        let is_one_access = (old.time, old.step, old.lanes) == (mark.time, mark.step, mark.lanes);
        if self.bytes == 0 || self.bytes & !touch.bytes == 0 && is_superseded {
            (*old, *run) = (mark, touch.run);
        } else if !(is_one_access && run.stride == 0 && touch.run.stride == 0) {
            return self.spread();
        }
        0
    }

    /// Gives each unit its own mark, and returns their weight.
    #[inline(never)]
    fn spread(&mut self) -> usize {
        let shift = self.owner.manner.shift;
        let mut marks = vec![Mark::default(); LINE_BYTES >> shift].into_boxed_slice();
        let mut left = self.bytes;
        while left != 0 {
            let byte = left.trailing_zeros() as usize;
            marks[byte >> shift] = self.mark_at(byte);
            left &= !bytes_at(byte >> shift << shift, 1 << shift);
        }
        let weight = size_of_val(&*marks);
        self.marks = Marks::Each(marks);
        weight
    }
}

impl Mark {
    /// Makes the mark stand for another access to its bytes too. Of two at the same time, it keeps the lanes of both.
    #[inline(always)]
    fn add(&mut self, new: Self) {
        if self.time == new.time && !new.lanes.covers(self.lanes) {
            self.lanes = self.lanes | new.lanes;
        } else if self.time <= new.time {
            *self = new;
        }
    }
}
