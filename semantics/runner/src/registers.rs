//! A warp's registers, with the 32 lanes of each side by side.
//!
//! A register takes one row for each 32 bits. The bits of a row above its register's width mean nothing. A predicate
//! has all its bits set, or none.

use std::ops::{BitAnd, BitOr, Sub};

pub(crate) const LANES: usize = ptxgen_forms::WARP_SIZE;

/// A set of the lanes of a warp.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Lanes(pub u32);

/// Each lane's own bit. With this table, the loops between rows and sets need no shift that varies by lane.
const LANE_BITS: [u32; LANES] = {
    let (mut bits, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

impl Lanes {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);

    pub fn only(lane: usize) -> Self {
        Self(1 << lane)
    }

    /// The lanes in which a predicate is true.
    #[inline(always)]
    pub fn of(predicate: &[u32; LANES]) -> Self {
        let mut set = 0;
        for lane in 0..LANES {
            set |= predicate[lane] & LANE_BITS[lane];
        }
        Self(set)
    }

    /// The predicate that is true in these lanes.
    #[inline(always)]
    pub fn truths(self) -> [u32; LANES] {
        per_lane(|lane| truth(self.0 & LANE_BITS[lane] != 0))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    #[inline(always)]
    pub fn has(self, lane: usize) -> bool {
        self.0 >> lane & 1 == 1
    }

    pub fn covers(self, other: Self) -> bool {
        (other - self).is_empty()
    }

    #[inline(always)]
    pub fn overlaps(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// The lanes that have a value.
    #[inline(always)]
    pub fn where_equal(values: &[u32; LANES], value: u32) -> Self {
        Self::of(&per_lane(|lane| truth(values[lane] == value)))
    }

    /// The lowest lane, or lane 0 of an empty set.
    #[inline(always)]
    pub fn first(self) -> usize {
        self.0.trailing_zeros() as usize % LANES
    }

    #[inline(always)]
    pub fn without_first(self) -> Self {
        Self(self.0 & self.0.wrapping_sub(1))
    }

    #[inline(always)]
    pub fn iter(mut self) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || {
            let lane = (!self.is_empty()).then(|| self.first());
            self = self.without_first();
            lane
        })
    }

    pub fn filter(self, holds: impl Fn(usize) -> bool) -> Self {
        let kept = self.iter().filter(|&lane| holds(lane));
        Self(kept.map(|lane| 1 << lane).sum())
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Lanes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for Lanes {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(32))]
pub(crate) struct Row(pub [u32; LANES]);

/// A row that a step reads: one of its frame's, or one of the program's constants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RowIndex {
    pub index: u32,
    pub is_constant: bool,
}

impl RowIndex {
    /// The first constant is zero.
    pub const ZERO: Self = Self::constant(0);

    pub const fn constant(index: u32) -> Self {
        Self {
            index,
            is_constant: true,
        }
    }

    pub const fn register(index: u32) -> Self {
        Self {
            index,
            is_constant: false,
        }
    }
}

/// A value of up to 64 bits that a step reads. The upper half of a narrower register is zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Input {
    pub low: RowIndex,
    pub high: RowIndex,
}

impl Input {
    /// The rows of the frame that hold the value, from the lower one. A constant has none.
    #[inline(always)]
    pub fn rows(self) -> impl Iterator<Item = u32> {
        let in_frame = |row: RowIndex| (!row.is_constant).then_some(row.index);
        [self.low, self.high].into_iter().filter_map(in_frame)
    }
}

/// A register, or half of one of 128 bits. Its upper row follows its lower one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Output {
    pub row: u32,
    pub is_wide: bool,
}

impl Output {
    /// The first two rows of a frame receive what nothing reads.
    pub const SINK: Self = Self {
        row: 0,
        is_wide: true,
    };
    /// The third row of a frame holds the carry flag, as a predicate.
    pub const CARRY: Self = Self {
        row: 2,
        is_wide: false,
    };
    pub const FIXED_ROWS: u32 = 3;

    pub fn as_input(self) -> Input {
        Input {
            low: RowIndex::register(self.row),
            high: if self.is_wide {
                RowIndex::register(self.row + 1)
            } else {
                RowIndex::ZERO
            },
        }
    }
}

/// The rows of one frame. Every write changes only the active lanes.
pub(crate) struct Registers<'a> {
    pub rows: &'a mut [Row],
    pub constants: &'a [Row],
    pub active: Lanes,
}

impl Registers<'_> {
    #[inline(always)]
    pub fn row(&self, row: RowIndex) -> &[u32; LANES] {
        if row.is_constant {
            &self.constants[row.index as usize].0
        } else {
            &self.rows[row.index as usize].0
        }
    }

    #[inline(always)]
    pub fn read(&self, input: Input) -> &[u32; LANES] {
        self.row(input.low)
    }

    #[inline(always)]
    pub fn read_wide(&self, input: Input) -> [u64; LANES] {
        let (low, high) = (self.row(input.low), self.row(input.high));
        per_lane(|lane| joined(low[lane], high[lane]))
    }

    /// One lane's value.
    pub fn value(&self, input: Input, lane: usize) -> u64 {
        joined(self.row(input.low)[lane], self.row(input.high)[lane])
    }

    #[inline(always)]
    pub fn write_row(&mut self, row: u32, values: &[u32; LANES]) {
        let (row, active) = (&mut self.rows[row as usize].0, self.active);
        if active == Lanes::ALL {
            *row = *values;
            return;
        }
        for lane in 0..LANES {
            let kept = truth(active.0 & LANE_BITS[lane] == 0);
            row[lane] = row[lane] & kept | values[lane] & !kept;
        }
    }

    /// Writes a register of at most 32 bits.
    #[inline(always)]
    pub fn write(&mut self, output: Output, values: &[u32; LANES]) {
        self.write_row(output.row, values);
    }

    /// Writes a register of any width.
    pub fn write_wide(&mut self, output: Output, values: &[u64; LANES]) {
        self.write_row(output.row, &per_lane(|lane| values[lane] as u32));
        if output.is_wide {
            let high = per_lane(|lane| (values[lane] >> 32) as u32);
            self.write_row(output.row + 1, &high);
        }
    }

    /// Gives every active lane the same value.
    pub fn fill(&mut self, output: Output, value: u64) {
        self.write_row(output.row, &[value as u32; LANES]);
        if output.is_wide {
            self.write_row(output.row + 1, &[(value >> 32) as u32; LANES]);
        }
    }

    /// Writes one lane.
    pub fn set(&mut self, output: Output, lane: usize, value: u64) {
        self.rows[output.row as usize].0[lane] = value as u32;
        if output.is_wide {
            self.rows[output.row as usize + 1].0[lane] = (value >> 32) as u32;
        }
    }
}

/// An array with a value for each lane. Unlike `array::from_fn`, this is a plain loop at every level of optimisation.
#[inline(always)]
pub(crate) fn per_lane<T: Copy + Default>(mut value: impl FnMut(usize) -> T) -> [T; LANES] {
    let mut values = [T::default(); LANES];
    for (lane, place) in values.iter_mut().enumerate() {
        *place = value(lane);
    }
    values
}

#[inline(always)]
pub(crate) fn joined(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// The bits of a predicate.
#[inline(always)]
pub(crate) fn truth(holds: bool) -> u32 {
    u32::from(holds).wrapping_neg()
}

/// The number whose lowest bytes these are. Bytes after the eighth do not count.
pub(crate) fn word_of(bytes: &[u8]) -> u64 {
    let from_the_top = bytes.iter().take(8).rev();
    from_the_top.fold(0, |word, &byte| word << 8 | u64::from(byte))
}
