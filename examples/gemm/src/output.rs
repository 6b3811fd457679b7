//! A finished tile waits in registers as bf16, and leaves a strip at a time while the next tile is multiplied.

use core::array;

use ptx::kernel::TensorMap;
use ptx::layout::stmatrix_address_8rows_x4 as given;
use ptx::matrix::Fragment;
use ptx::{Bf16, Bf16x2, Shared, ptx, sreg, warp};

/// A strip has a warp's 16 rows and 64 columns. Each warp has room for two in shared memory.
const ROW_BYTES: u32 = 64 * size_of::<Bf16>() as u32;
const STRIP_BYTES: u32 = 16 * ROW_BYTES;
const MOST_STRIPS: usize = 4;

/// One warp's part of a tile.
pub struct Output {
    map: *const TensorMap,
    room: Shared<Bf16>,
    strips: [[u32; 16]; MOST_STRIPS],
    top: u32,
    left: u32,
    sent: u32,
    count: u32,
}

/// This warp's number among the consumers'.
#[inline(always)]
fn warp_number() -> u32 {
    sreg::tid_x() / 32 - 4
}

impl Output {
    /// `room` has 32 KiB, for all the warps.
    #[inline(always)]
    pub fn empty(map: *const TensorMap, room: Shared<Bf16>, tile_width: usize) -> Self {
        let count = tile_width as u32 / 64;
        Self {
            map,
            room: room.byte_add((warp_number() * 2 * STRIP_BYTES) as usize),
            strips: [[0; 16]; MOST_STRIPS],
            top: 0,
            left: 0,
            sent: count,
            count,
        }
    }

    /// Sends what is left of the tile before, and takes the next one's sums.
    #[inline(always)]
    pub unsafe fn replace(&mut self, sums: impl Fragment<Register = f32>, top: u32, left: u32) {
        unsafe { self.send_all() };
        for strip in 0..self.count as usize {
            let pair = |first: usize| Bf16x2::from_f32([sums[first], sums[first + 1]]).to_bits();
            self.strips[strip] = array::from_fn(|index| pair(32 * strip + 2 * index));
        }
        (self.top, self.left, self.sent) = (top + 16 * warp_number(), left, 0);
    }

    #[inline(always)]
    pub unsafe fn send_all(&mut self) {
        while self.sent < self.count {
            unsafe { self.send_next() };
        }
    }

    /// Sends the next strip, if one is left.
    #[inline(always)]
    pub unsafe fn send_next(&mut self) {
        if self.sent == self.count {
            return;
        }
        let lane = sreg::laneid();
        // The four 8 × 8 matrices of a piece go down and then across.
        let (matrix, row) = (given::matrix(lane, 0), given::row(lane, 0));
        let room = self.room.byte_add((self.sent % 2 * STRIP_BYTES) as usize);
        unsafe {
            // The copy before last has to finish reading this room.
            ptx::cp_async_bulk_wait_group_read::<1>();
            ptx::bar_warp_sync(warp::ALL);
            for piece in 0..4 {
                let swizzled = (piece * 2 + matrix / 2) ^ row;
                let address =
                    room.byte_add(((matrix % 2 * 8 + row) * ROW_BYTES + swizzled * 16) as usize);
                let pairs = array::from_fn(|at| self.strips[0][4 * piece as usize + at]);
                ptx::stmatrix_sync_aligned_m8n8_x4_shared_b16(address, pairs);
            }
            ptx::fence_proxy_async_shared_cta();
            ptx::bar_warp_sync(warp::ALL);
            if lane == 0 {
                let corner = [self.left + self.sent * 64, self.top].map(u32::cast_signed);
                ptx!(
                    "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group",
                    self.map,
                    corner,
                    room
                );
                ptx::cp_async_bulk_commit_group();
            }
        }
        // Registers can have only constant indices, so the next strip moves to the front.
        for strip in 1..self.count as usize {
            self.strips[strip - 1] = self.strips[strip];
        }
        self.sent += 1;
    }
}
