//! The ring of stages between the producer and the consumers, with two mbarriers for each stage.

use ptx::{Bf16, Shared, ptx, sreg};

use crate::tiles::{CONSUMERS, TILE_K, TILE_M};

/// The size of one row of `a` or `b` in a stage.
pub const ROW_BYTES: u32 = TILE_K * size_of::<Bf16>() as u32;
/// The stages share this much.
pub const RING_BYTES: u32 = 192 << 10;
const MOST_STAGES: usize = 9;

ptx::shared! {
    /// The stages, and then the room that results leave through.
    static MEMORY: [Bf16], align = 1024;
    /// Completes when a stage's bytes have landed.
    static FULL: [u64; MOST_STAGES];
    /// Completes when every consumer in the cluster has read a stage.
    static EMPTY: [u64; MOST_STAGES];
}

/// The dynamic shared memory after the stages.
#[inline(always)]
pub fn spare_memory() -> Shared<Bf16> {
    MEMORY.address().byte_add(RING_BYTES as usize)
}

/// The room for one step's rows of `a` and of `b`.
#[derive(Clone, Copy)]
pub struct Stage {
    pub a: Shared<Bf16>,
    pub b: Shared<Bf16>,
    pub full: Shared<u64>,
    empty: Shared<u64>,
}

impl Stage {
    /// Tells the producer of each block in the cluster that this warpgroup has read the stage.
    #[inline(always)]
    pub unsafe fn release(self) {
        let (block, blocks) = (sreg::tid_x() % 128, sreg::cluster_nctarank());
        unsafe {
            let empty =
                ptx::mapa_shared_cluster_u32(self.empty.to_cluster(), block.min(blocks - 1));
            ptx!(@block < blocks, "mbarrier.arrive.shared::cluster.b64", empty);
        }
    }
}

/// One thread's place in the ring.
pub struct Ring<const TILE_N: usize> {
    index: u32,
    phase: u32,
}

impl<const TILE_N: usize> Ring<TILE_N> {
    const STAGE_BYTES: u32 = (TILE_M + TILE_N as u32) * ROW_BYTES;
    const STAGES: u32 = RING_BYTES / Self::STAGE_BYTES;

    /// Every thread of the cluster must call it.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        unsafe {
            if sreg::tid_x() == 0 {
                let readers = CONSUMERS * sreg::cluster_nctarank();
                for index in 0..Self::STAGES as usize {
                    ptx::mbarrier_init_shared_b64(FULL.at(index), 1);
                    ptx::mbarrier_init_shared_b64(EMPTY.at(index), readers);
                }
                ptx::fence_mbarrier_init_release_cluster();
            }
            // The fence above releases all that the others need, and costs much less than a releasing arrival.
            ptx::barrier_cluster_arrive_relaxed();
            ptx::barrier_cluster_wait();
        }
        Self { index: 0, phase: 0 }
    }

    /// Waits for the next stage to be empty, and has its barrier expect so many bytes.
    #[inline(always)]
    pub unsafe fn fill(&mut self, bytes: u32) -> Stage {
        unsafe {
            let stage = self.next_empty();
            ptx::mbarrier_arrive_expect_tx_shared_b64(stage.full, bytes);
            stage
        }
    }

    /// Waits for the next stage to be full.
    #[inline(always)]
    pub unsafe fn take(&mut self) -> Stage {
        let (stage, phase) = self.advance();
        while !unsafe { ptx::mbarrier_try_wait_parity_shared_b64(stage.full, phase) } {}
        stage
    }

    /// Waits for every stage to be empty. A block must not exit before the other block's last arrival at its barriers.
    #[inline(always)]
    pub unsafe fn drain(mut self) {
        for _ in 0..Self::STAGES {
            unsafe { self.next_empty() };
        }
    }

    #[inline(always)]
    unsafe fn next_empty(&mut self) -> Stage {
        let (stage, phase) = self.advance();
        // On the first lap this asks for the phase before the first, which counts as complete.
        while !unsafe { ptx::mbarrier_try_wait_parity_shared_b64(stage.empty, phase ^ 1) } {}
        stage
    }

    #[inline(always)]
    fn advance(&mut self) -> (Stage, u32) {
        let (index, phase) = (self.index as usize, self.phase);
        self.index += 1;
        if self.index == Self::STAGES {
            (self.index, self.phase) = (0, phase ^ 1);
        }
        let a = MEMORY
            .address()
            .byte_add(index * Self::STAGE_BYTES as usize);
        let stage = Stage {
            a,
            b: a.byte_add((TILE_M * ROW_BYTES) as usize),
            full: FULL.address().add(index),
            empty: EMPTY.address().add(index),
        };
        (stage, phase)
    }
}
