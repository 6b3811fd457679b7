//! A block's shared memory and its barriers.

use rustc_hash::FxHashMap;

use super::mbarrier::Mbarrier;
use crate::memory::layout::UNWRITTEN;
use crate::registers::LANES;

pub(crate) const BARRIERS: usize = 16;
pub(crate) const WARPS_IN_WARPGROUP: usize = 4;

/// How many threads gave a predicate to `bar.red`, and how many of those were true.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Votes {
    pub threads: u32,
    pub in_favour: u32,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct BarrierState {
    pub arrived_warps: u32,
    /// Without a count, the barrier needs every warp that has not exited. With one, a GPU waits even for those that
    /// have, although the manual says that it does not.
    needed_warps: Option<u32>,
    /// A bit for each warp that waits.
    waiting: u32,
    votes: Votes,
}

#[derive(Debug)]
pub(crate) struct Block {
    /// The block's coordinates in the grid.
    pub position: [u32; 3],
    pub shared: Vec<u8>,
    /// The defined bits of each byte of that. It is empty unless the launch looks for hazards.
    pub marks: Vec<u8>,
    /// The mbarriers by their offsets. Their bytes in shared memory are opaque, and stay as they were.
    pub mbarriers: FxHashMap<u32, Mbarrier>,
    pub barriers: [BarrierState; BARRIERS],
    /// For each warp whose barrier has completed and that has not gone on yet, that barrier's votes.
    pub released: Vec<Option<Votes>>,
    /// How many `wgmma` products each warp has issued.
    pub issued_products: Vec<u64>,
    live_warps: u32,
}

impl Block {
    pub fn new(position: [u32; 3], warps: u32, shared_bytes: usize) -> Self {
        Self {
            position,
            shared: vec![UNWRITTEN; shared_bytes],
            marks: Vec::new(),
            mbarriers: FxHashMap::default(),
            barriers: Default::default(),
            released: vec![None; warps as usize],
            issued_products: vec![0; warps as usize],
            live_warps: warps,
        }
    }

    pub fn has_exited(&self) -> bool {
        self.live_warps == 0
    }

    /// Counts a warp's arrival. `threads` is the statement's count, if it has one.
    pub fn arrive(&mut self, id: usize, threads: Option<u32>, waiter: Option<usize>, votes: Votes) {
        let warps = threads.map(|threads| threads / LANES as u32);
        let barrier = &mut self.barriers[id];
        barrier.needed_warps = warps.filter(|&warps| warps != 0);
        barrier.arrived_warps += 1;
        barrier.waiting |= waiter.map_or(0, |warp| 1 << warp);
        barrier.votes.threads += votes.threads;
        barrier.votes.in_favour += votes.in_favour;
        self.release_if_complete(id);
    }

    /// The warps of a warp's warpgroup that have issued fewer `wgmma` products than some number.
    pub fn warps_behind(&self, warp: usize, products: u64) -> impl Iterator<Item = usize> {
        let first = warp - warp % WARPS_IN_WARPGROUP;
        let counts = self.issued_products.iter().enumerate();
        let of_warpgroup = counts.skip(first).take(WARPS_IN_WARPGROUP);
        of_warpgroup.filter_map(move |(other, &issued)| (issued < products).then_some(other))
    }

    pub fn needed_warps(&self, id: usize) -> u32 {
        self.barriers[id].needed_warps.unwrap_or(self.live_warps)
    }

    pub fn note_exit_of_warp(&mut self) {
        self.live_warps -= 1;
        for id in 0..BARRIERS {
            if self.barriers[id].arrived_warps > 0 {
                self.release_if_complete(id);
            }
        }
    }

    fn release_if_complete(&mut self, id: usize) {
        if self.barriers[id].arrived_warps < self.needed_warps(id) {
            return;
        }
        let barrier = std::mem::take(&mut self.barriers[id]);
        for (warp, released) in self.released.iter_mut().enumerate() {
            if barrier.waiting >> warp & 1 == 1 {
                *released = Some(barrier.votes);
            }
        }
    }
}
