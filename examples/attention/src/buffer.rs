//! The tiles in shared memory, and the mbarriers that pass them between the producer and the consumers.

use ptx::kernel::TensorMap;
use ptx::{Bf16, Shared, ptx, sreg};

/// A tile has 128 rows and lies in two halves of 64 columns, which is the width of the swizzle.
pub const ROW_BYTES: u32 = 128;
pub const HALF_BYTES: u32 = 128 * ROW_BYTES;

pub const QUERIES: Buffer = Buffer::new(0, 1);
pub const KEYS: Buffer = Buffer::new(1, 2);
pub const VALUES: Buffer = Buffer::new(3, 2);
/// The tile that results leave through.
pub const OUTPUT: u32 = 5;

ptx::shared! {
    static TILES: [Bf16], align = 1024;
    /// Completes when a tile's bytes have landed.
    static FULL: [u64; OUTPUT as usize];
    /// Completes when both consumers have read a tile.
    static EMPTY: [u64; OUTPUT as usize];
}

/// Every thread of the block must call it.
#[inline(always)]
pub unsafe fn prepare_barriers() {
    let thread = sreg::tid_x() as usize;
    unsafe {
        if thread < FULL.len() {
            ptx::mbarrier_init_shared_b64(FULL.at(thread), 1);
            ptx::mbarrier_init_shared_b64(EMPTY.at(thread), 2);
            ptx::fence_mbarrier_init_release_cluster();
        }
        ptx::bar_sync(0);
    }
}

/// One thread's place in some tiles that are used in turn.
pub struct Buffer {
    first: u32,
    stages: u32,
    turns: u32,
}

impl Buffer {
    const fn new(first: u32, stages: u32) -> Self {
        Self {
            first,
            stages,
            turns: 0,
        }
    }

    #[inline(always)]
    pub fn tile(index: u32) -> Shared<Bf16> {
        TILES.address().byte_add((index * 2 * HALF_BYTES) as usize)
    }

    /// Waits for the next tile to be empty, and starts a copy into it. Rows past the sequence's end become zeros.
    #[inline(always)]
    pub unsafe fn fill(&mut self, map: *const TensorMap, head: u32, row: u32) {
        let (index, phase) = self.place();
        let full = FULL.at(index as usize);
        unsafe {
            // On the first lap this asks for the phase before the first, which counts as complete.
            while !ptx::mbarrier_try_wait_parity_shared_b64(EMPTY.at(index as usize), phase ^ 1) {}
            ptx::mbarrier_arrive_expect_tx_shared_b64(full, 2 * HALF_BYTES);
            for half in 0..2 {
                ptx!(
                    "cp.async.bulk.tensor.3d.shared::cta.global.mbarrier::complete_tx::bytes",
                    Self::tile(index).byte_add((half * HALF_BYTES) as usize),
                    map,
                    [half * 64, row, head].map(u32::cast_signed),
                    full,
                );
            }
        }
        self.turns += 1;
    }

    /// Waits for the next tile to be full.
    #[inline(always)]
    pub unsafe fn take(&self) -> Shared<Bf16> {
        let (index, phase) = self.place();
        while !unsafe { ptx::mbarrier_try_wait_parity_shared_b64(FULL.at(index as usize), phase) } {
        }
        Self::tile(index)
    }

    /// Tells the producer that this warpgroup has read the tile that it took.
    #[inline(always)]
    pub unsafe fn release(&mut self) {
        let empty = EMPTY.at(self.place().0 as usize);
        unsafe { ptx!(@sreg::tid_x().is_multiple_of(128), "mbarrier.arrive.shared.b64", empty) };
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
