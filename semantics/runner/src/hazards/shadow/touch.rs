//! Cuts a visit into regular parts that each lie in one line.

use super::line::LINE_BYTES;
use super::visit::{Footprint, Visit, VisitKey};
use crate::registers::{LANES, Lanes, per_lane, truth};

/// A bit for each byte of a line.
pub(super) type Bytes = u128;

#[inline(always)]
pub(super) fn bytes_at(offset: usize, size: usize) -> Bytes {
    Bytes::MAX >> (LINE_BYTES - size) << offset
}

/// Where neighbouring lanes access a line, at even distances.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Run {
    pub first_lane: u8,
    pub offset: u8,
    /// This is 0 if all the lanes access the same bytes.
    pub stride: i8,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Touch {
    /// The generic address of the line.
    pub line: u64,
    pub(super) run: Run,
    pub(super) lanes: Lanes,
    /// The size of each lane's access.
    pub(super) size: usize,
    pub(super) bytes: Bytes,
    /// Where the first lane's value is among those of the visit.
    pub(super) source: usize,
    pub(super) key: VisitKey,
}

impl Touch {
    /// One lane's access.
    #[inline(always)]
    fn new(key: VisitKey, address: u64, size: usize, lane: usize, source: usize) -> Self {
        let offset = address as usize % LINE_BYTES;
        Self {
            line: address - offset as u64,
            run: Run {
                first_lane: lane as u8,
                offset: offset as u8,
                stride: 0,
            },
            lanes: Lanes::only(lane),
            size,
            bytes: bytes_at(offset, size),
            source,
            key,
        }
    }

    /// Adds so many of the lanes that follow.
    #[inline(always)]
    fn extend(&mut self, followers: usize, stride: i8) {
        self.lanes = Lanes(u32::MAX >> (LANES - 1 - followers) << self.run.first_lane);
        self.run.stride = stride;
        if stride as usize == self.size {
            self.bytes = bytes_at(self.run.offset.into(), self.size * (1 + followers));
        } else if stride != 0 {
            self.bytes = self
                .places()
                .fold(0, |all, (_, offset)| all | bytes_at(offset, self.size));
        }
    }

    /// Each lane, with its offset in the line.
    #[inline(always)]
    pub(super) fn places(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let Run {
            first_lane,
            offset,
            stride,
        } = self.run;
        let count = LANES - self.lanes.0.leading_zeros() as usize - usize::from(first_lane);
        (0..count).map(move |index| {
            let offset =
                usize::from(offset).wrapping_add_signed(index as isize * isize::from(stride));
            (usize::from(first_lane) + index, offset)
        })
    }

    /// What a lane writes, if that is known.
    #[inline(always)]
    pub(super) fn value<'v>(&self, visit: &Visit<'v>, lane: usize) -> Option<&'v [u8]> {
        let start = self.source + (lane - usize::from(self.run.first_lane)) * self.size;
        visit.values.get(start..start + self.size)
    }
}

impl<'a> Visit<'a> {
    /// The lanes' offsets, if the first few are in several lines.
    #[inline(always)]
    pub fn scattered_offsets(&self) -> Option<&'a [u32; LANES]> {
        let Footprint::EachLane(_, offsets @ &[first, second, third, fourth, ..]) = self.footprint
        else {
            return None;
        };
        let is_in_one_line =
            ((first ^ second | first ^ third | first ^ fourth) as usize) < LINE_BYTES;
        (!is_in_one_line).then_some(offsets)
    }

    #[inline(always)]
    pub fn for_each_touch(&self, mut touch: impl FnMut(&Touch)) {
        let key = self.key();
        match self.footprint {
            Footprint::EachLane(base, offsets) => {
                let mut runs = LaneRuns::new(self, base, offsets);
                while let Some(next) = runs.next(key) {
                    touch(&next);
                }
            }
            Footprint::Range(start, bytes) => {
                let mut done = 0;
                while done < bytes {
                    let address = start + done as u64;
                    let size = (bytes - done).min(LINE_BYTES - address as usize % LINE_BYTES);
                    touch(&Touch::new(
                        key,
                        address,
                        size,
                        self.mark.lanes.first(),
                        done,
                    ));
                    done += size;
                }
            }
        }
    }
}

struct LaneRuns<'a> {
    base: u64,
    offsets: &'a [u32; LANES],
    size: usize,
    left: Lanes,
    /// The lanes that are in the same line as the lane before.
    neighbours: Lanes,
    /// The lanes that are as far from the lane before as that is from its own predecessor.
    regulars: Lanes,
}

impl<'a> LaneRuns<'a> {
    #[inline(always)]
    fn new(visit: &Visit<'_>, base: u64, offsets: &'a [u32; LANES]) -> Self {
        let mut low = [0; LANES + 2];
        low[2..].copy_from_slice(offsets);
        let is_neighbour =
            |lane: usize| truth((low[lane + 2] ^ low[lane + 1]) & !(LINE_BYTES as u32 - 1) == 0);
        let distance = |place: usize| low[place + 1].wrapping_sub(low[place]);
        let is_regular = |lane: usize| truth(distance(lane + 1) == distance(lane));
        Self {
            base,
            offsets,
            size: 1 << visit.owner.manner.shift,
            left: visit.mark.lanes,
            neighbours: Lanes::of(&per_lane(is_neighbour)) & visit.mark.lanes,
            regulars: Lanes::of(&per_lane(is_regular)),
        }
    }

    #[inline(always)]
    fn next(&mut self, key: VisitKey) -> Option<Touch> {
        if self.left.is_empty() {
            return None;
        }
        let first = self.left.first();
        // The second lane sets the stride, and the later ones must keep it.
        let followers = self.neighbours.0 >> first >> 1 & (self.regulars.0 >> first >> 1 | 1);
        let address = self.base + u64::from(self.offsets[first]);
        let mut touch = Touch::new(key, address, self.size, first, first * self.size);
        if followers & 1 == 1 {
            let stride = self.offsets[(first + 1) % LANES].wrapping_sub(self.offsets[first]) as i8;
            touch.extend(followers.trailing_ones() as usize, stride);
        }
        self.left = self.left - touch.lanes;
        Some(touch)
    }
}
