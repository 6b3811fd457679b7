//! A warp's access, and what it costs.

use std::ops::AddAssign;

use smallvec::SmallVec;

use crate::registers::{LANES, Lanes};
use crate::source::Place;

/// The statements that accessed each kind of memory, in the order of their lines.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Profile {
    /// The transactions here are wavefronts. Only a block's own shared memory is counted.
    pub shared: Vec<StatementCost>,
    /// The transactions here are sectors of 32 bytes.
    pub global: Vec<StatementCost>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StatementCost {
    pub place: Place,
    pub cost: Cost,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cost {
    /// How many times a warp made the access, with at least one lane.
    pub requests: u64,
    pub transactions: u64,
    /// The transactions with no bank conflict, or with contiguous and aligned addresses. It is never more than those
    /// that were needed.
    pub ideal: u64,
}

impl Cost {
    pub fn excess(self) -> u64 {
        self.transactions - self.ideal
    }

    pub(super) fn of_one_request(transactions: usize, ideal: usize) -> Self {
        Self {
            requests: 1,
            transactions: transactions as u64,
            ideal: ideal.min(transactions) as u64,
        }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.transactions += other.transactions;
        self.ideal += other.ideal;
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operation {
    Load,
    Store,
    Atomic,
    CompareAndSwap,
    /// An atomic sum with 1 whose result is unused. The hardware adds the number of lanes at each word.
    Count,
    /// `cp.async`.
    Copy,
    /// `ldmatrix` or `stmatrix`, in which each lane gives the address of a row.
    Matrix,
}

impl Operation {
    /// Whether lanes with the same word of shared memory are served together.
    pub(super) fn shares_words(self) -> bool {
        !matches!(self, Self::Atomic | Self::CompareAndSwap | Self::Copy)
    }
}

/// One access of one warp. Each address is a multiple of `bytes`, which is a power of two.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Request {
    pub operation: Operation,
    pub addresses: [u64; LANES],
    pub lanes: Lanes,
    pub bytes: usize,
}

impl Request {
    /// For each of some lanes, the number of the unit of memory that it accesses. The numbers are sorted.
    pub(super) fn units(&self, lanes: Lanes, unit_bytes: usize) -> SmallVec<[u64; LANES]> {
        let unit = |lane: usize| self.addresses[lane] / unit_bytes as u64;
        let mut units = SmallVec::from_iter(lanes.iter().map(unit));
        units.sort_unstable();
        units
    }
}
