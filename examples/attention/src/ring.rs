//! The rings of tiles, and the mbarriers that pass each tile between the producer and the consumers.

use ptx::kernel::TensorMap;
use ptx::{Bf16, Shared, ptx, sreg};

use crate::tile::{self, HALF_BYTES};

const CONSUMER_WARPS: u32 = 8;

ptx::shared! {
    /// Completes when a tile's bytes have landed.
    static FULL: [u64; tile::INPUTS as usize];
    /// Completes when every warp that uses a tile has read it.
    static EMPTY: [u64; tile::INPUTS as usize];
}

/// One thread's places in the three inputs.
pub struct Rings<const CLUSTER: u32> {
    pub queries: Ring<1>,
    pub keys: Ring<CLUSTER>,
    pub values: Ring<CLUSTER>,
}

impl<const CLUSTER: u32> Rings<CLUSTER> {
    /// Every thread of the cluster must call it.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        unsafe {
            let rings = Self {
                queries: Ring::new(4, 1),
                keys: Ring::new(0, 2),
                values: Ring::new(2, 2),
            };
            if CLUSTER == 1 {
                ptx::bar_sync(0);
            } else {
                ptx::fence_mbarrier_init_release_cluster();
                ptx!("barrier.cluster.arrive.relaxed");
                ptx::barrier_cluster_wait();
            }
            rings
        }
    }
}

/// One thread's place in some tiles that are used in turn, and that hold the same values in `BLOCKS` blocks.
pub struct Ring<const BLOCKS: u32> {
    first: u32,
    stages: u32,
    turns: u32,
}

impl<const BLOCKS: u32> Ring<BLOCKS> {
    /// Thread 0 also prepares the tiles' barriers.
    #[inline(always)]
    unsafe fn new(first: u32, stages: u32) -> Self {
        if sreg::tid_x() == 0 {
            for index in first as usize..(first + stages) as usize {
                unsafe {
                    ptx::mbarrier_init_shared_b64(FULL.at(index), 1);
                    ptx::mbarrier_init_shared_b64(EMPTY.at(index), BLOCKS * CONSUMER_WARPS);
                }
            }
        }
        Self {
            first,
            stages,
            turns: 0,
        }
    }

    /// Waits for the next tile to be empty, and starts a copy into it. Rows past the sequence's end become zeros.
    #[inline(always)]
    pub unsafe fn fill(&mut self, map: *const TensorMap, head: u32, row: u32) {
        let (index, phase) = self.place();
        let full = FULL.at(index as usize);
        let target = |half: u32| tile::at(index).byte_add((half * HALF_BYTES) as usize);
        unsafe {
            // On the first lap this asks for the phase before the first, which counts as complete.
            while !ptx::mbarrier_try_wait_parity_shared_b64(EMPTY.at(index as usize), phase ^ 1) {}
            ptx::mbarrier_arrive_expect_tx_shared_b64(full, tile::BYTES);
            if BLOCKS == 1 {
                for half in 0..2 {
                    ptx!(
                        "cp.async.bulk.tensor.3d.shared::cta.global.mbarrier::complete_tx::bytes",
                        target(half),
                        map,
                        tile::corner(head, row, half),
                        full,
                    );
                }
            } else {
                let half = sreg::cluster_ctarank();
                ptx!(
                    "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster",
                    target(half).to_cluster(),
                    map,
                    tile::corner(head, row, half),
                    full.to_cluster(),
                    0b11,
                );
            }
        }
        self.turns += 1;
    }

    /// Waits for the next tile to be full.
    #[inline(always)]
    pub unsafe fn take(&self) -> Shared<Bf16> {
        let (index, phase) = self.place();
        let full = FULL.at(index as usize);
        while !unsafe { ptx::mbarrier_try_wait_parity_shared_b64(full, phase) } {}
        tile::at(index)
    }

    /// Tells each block's producer that this warp has read the tile that it took.
    #[inline(always)]
    pub unsafe fn release(&mut self) {
        let (empty, lane) = (EMPTY.at(self.place().0 as usize), sreg::tid_x() % 32);
        unsafe {
            if BLOCKS == 1 {
                ptx!(@lane == 0, "mbarrier.arrive.shared.b64", empty);
            } else {
                let empty = ptx::mapa_shared_cluster_u32(empty.to_cluster(), lane % BLOCKS);
                ptx!(@lane < BLOCKS, "mbarrier.arrive.shared::cluster.b64", empty);
            }
        }
        self.turns += 1;
    }

    /// The tile's index, and its barriers' phase.
    #[inline(always)]
    fn place(&self) -> (u32, u32) {
        (
            self.first + self.turns % self.stages,
            self.turns / self.stages % 2,
        )
    }
}
