//! The ring of stages between the producer and the consumers, with two mbarriers for each stage.

use ptx::{Shared, ptx, sreg};

const MOST_STAGES: usize = 8;

ptx::shared! {
    /// Completes when a stage's bytes have landed.
    static FULL: [u64; MOST_STAGES];
    /// Completes when every consumer in the cluster has read a stage.
    static EMPTY: [u64; MOST_STAGES];
}

/// One thread's place in the ring.
pub struct Ring {
    stages: u32,
    stage: u32,
    phase: u32,
}

impl Ring {
    /// Every thread of the cluster must call it.
    #[inline(always)]
    pub unsafe fn new(stages: u32, readers: u32) -> Self {
        let thread = sreg::tid_x() as usize;
        unsafe {
            if thread < stages as usize {
                ptx::mbarrier_init_shared_b64(FULL.at(thread), 1);
                ptx::mbarrier_init_shared_b64(EMPTY.at(thread), readers);
                ptx::fence_mbarrier_init_release_cluster();
            }
            ptx::barrier_cluster_arrive();
            ptx::barrier_cluster_wait();
        }
        Self {
            stages,
            stage: 0,
            phase: 0,
        }
    }

    /// Waits for the next stage to be empty, and gives it with the barrier that now expects `bytes`.
    #[inline(always)]
    pub unsafe fn fill(&mut self, bytes: u32) -> (u32, Shared<u64>) {
        let (stage, phase) = self.advance();
        let full = FULL.address().add(stage as usize);
        unsafe {
            // On the first lap this asks for the phase before the first, which counts as complete.
            while !ptx::mbarrier_try_wait_parity_shared_b64(
                EMPTY.address().add(stage as usize),
                phase ^ 1,
            ) {}
            ptx::mbarrier_arrive_expect_tx_shared_b64(full, bytes);
        }
        (stage, full)
    }

    /// Waits for the next stage to be full.
    #[inline(always)]
    pub unsafe fn take(&mut self) -> u32 {
        let (stage, phase) = self.advance();
        while !unsafe {
            ptx::mbarrier_try_wait_parity_shared_b64(FULL.address().add(stage as usize), phase)
        } {}
        stage
    }

    /// Tells each block's producer that this warpgroup has read a stage.
    #[inline(always)]
    pub unsafe fn release(stage: u32, blocks: u32) {
        let block = sreg::tid_x() % 128;
        let empty = EMPTY.address().add(stage as usize).to_cluster();
        unsafe {
            ptx!(@block < blocks, "mbarrier.arrive.shared::cluster.b64", ptx::mapa_shared_cluster_u32(empty, block % blocks))
        };
    }

    #[inline(always)]
    fn advance(&mut self) -> (u32, u32) {
        let place = (self.stage, self.phase);
        self.stage += 1;
        if self.stage == self.stages {
            (self.stage, self.phase) = (0, self.phase ^ 1);
        }
        place
    }
}
