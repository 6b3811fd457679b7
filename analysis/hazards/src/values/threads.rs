//! A set of the threads of a block.

use std::rc::Rc;

pub(crate) const MOST_THREADS: usize = 1024;
pub(crate) const WARP_SIZE: usize = 32;

/// The set has a word for each warp.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Threads(Rc<[u32; MOST_THREADS / WARP_SIZE]>);

impl FromIterator<usize> for Threads {
    fn from_iter<I: IntoIterator<Item = usize>>(threads: I) -> Self {
        let mut warps = [0; MOST_THREADS / WARP_SIZE];
        for thread in threads {
            warps[thread / WARP_SIZE] |= 1 << (thread % WARP_SIZE);
        }
        Self(Rc::new(warps))
    }
}

impl Threads {
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let (mut warp, mut lanes) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while lanes == 0 {
                warp += 1;
                lanes = *self.0.get(warp)?;
            }
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            Some(warp * WARP_SIZE + lane)
        })
    }

    pub fn contains(&self, thread: usize) -> bool {
        self.0[thread / WARP_SIZE] >> (thread % WARP_SIZE) & 1 == 1
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|it| it.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&it| it == 0)
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0.iter()).any(|(a, b)| a & b != 0)
    }

    pub fn and(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a & b)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a | b)
    }

    pub fn without(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a & !b)
    }

    /// Every thread that shares a warp with one of these.
    pub fn whole_warps(&self) -> Self {
        self.combined(self, |lanes, _| if lanes == 0 { 0 } else { u32::MAX })
    }

    fn combined(&self, other: &Self, operation: impl Fn(u32, u32) -> u32) -> Self {
        let warps = std::array::from_fn(|warp| operation(self.0[warp], other.0[warp]));
        if warps == *self.0 {
            return self.clone();
        }
        Self(Rc::new(warps))
    }
}
