//! Cuts a visit into regular parts that each lie in one line.

use super::line::LINE_BYTES;
use super::visit::{Footprint, Visit};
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
}

impl Touch {
    #[inline(always)]
    fn new(
        address: u64,
        size: usize,
        first_lane: usize,
        count: usize,
        stride: i8,
        source: usize,
    ) -> Self {
        let offset = address as usize % LINE_BYTES;
        let mut touch = Self {
            line: address - offset as u64,
            run: Run {
                first_lane: first_lane as u8,
                offset: offset as u8,
                stride,
            },
            lanes: Lanes(u32::MAX >> (LANES - count) << first_lane),
            size,
            bytes: bytes_at(offset, size),
            source,
        };
        if stride as usize == size {
            touch.bytes = bytes_at(offset, size * count);
        } else if stride != 0 {
            touch.bytes = touch
                .places()
                .fold(0, |all, (_, offset)| all | bytes_at(offset, size));
        }
        touch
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

impl Visit<'_> {
    #[inline(always)]
    pub fn for_each_touch(&self, mut touch: impl FnMut(&Touch)) {
        let mut touches = match self.footprint {
            Footprint::EachLane(addresses) => Touches::Lanes(LaneRuns::new(self, addresses)),
            Footprint::Range(start, bytes) => Touches::Range(start, 0..bytes),
        };
        while let Some(next) = touches.next(self.mark.lanes.first()) {
            touch(&next);
        }
    }
}

enum Touches<'a> {
    Lanes(LaneRuns<'a>),
    /// The start of a range, and the bytes of it that are left.
    Range(u64, std::ops::Range<usize>),
}

impl Touches<'_> {
    #[inline(always)]
    fn next(&mut self, lane: usize) -> Option<Touch> {
        match self {
            Self::Lanes(runs) => runs.next(),
            Self::Range(start, left) if left.start < left.end => {
                let (source, address) = (left.start, *start + left.start as u64);
                let size = left.len().min(LINE_BYTES - address as usize % LINE_BYTES);
                left.start += size;
                Some(Touch::new(address, size, lane, 1, 0, source))
            }
            Self::Range(..) => None,
        }
    }
}

/// The lanes' addresses all have the same upper half.
struct LaneRuns<'a> {
    addresses: &'a [u64; LANES],
    size: usize,
    left: Lanes,
    /// The lanes that are in the same line as the lane before.
    neighbours: Lanes,
    /// The lanes that are as far from the lane before as that is from its own predecessor.
    regulars: Lanes,
}

impl<'a> LaneRuns<'a> {
    #[inline(always)]
    fn new(visit: &Visit<'_>, addresses: &'a [u64; LANES]) -> Self {
        let mut low = [0; LANES + 2];
        for (low, &address) in low[2..].iter_mut().zip(addresses) {
            *low = address as u32;
        }
        let is_neighbour =
            |lane: usize| truth((low[lane + 2] ^ low[lane + 1]) & !(LINE_BYTES as u32 - 1) == 0);
        let distance = |place: usize| low[place + 1].wrapping_sub(low[place]);
        let is_regular = |lane: usize| truth(distance(lane + 1) == distance(lane));
        Self {
            addresses,
            size: 1 << visit.owner.manner.shift,
            left: visit.mark.lanes,
            neighbours: Lanes::of(&per_lane(is_neighbour)) & visit.mark.lanes,
            regulars: Lanes::of(&per_lane(is_regular)),
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Touch> {
        if self.left.is_empty() {
            return None;
        }
        let first = self.left.first();
        // The second lane sets the stride, and the later ones must keep it.
        let followers = self.neighbours.0 >> first >> 1 & (self.regulars.0 >> first >> 1 | 1);
        let (count, address) = (
            1 + followers.trailing_ones() as usize,
            self.addresses[first],
        );
        let stride = match count {
            1 => 0,
            _ => self.addresses[first + 1].wrapping_sub(address) as i8,
        };
        let touch = Touch::new(address, self.size, first, count, stride, first * self.size);
        self.left = self.left - touch.lanes;
        Some(touch)
    }
}
