//! The tiles in shared memory, and how results leave through one of them.

use ptx::kernel::TensorMap;
use ptx::layout::stmatrix_address_8rows_x4 as address;
use ptx::{Bf16, Bf16x2, Shared, ptx, sreg};

/// A tile has 128 rows and 128 columns. It lies in two halves of 64 columns, which is the width of the swizzle.
pub const ROWS: u32 = 128;
pub const ROW_BYTES: u32 = 128;
pub const HALF_BYTES: u32 = ROWS * ROW_BYTES;
pub const BYTES: u32 = 2 * HALF_BYTES;

/// The number of tiles that inputs are loaded into. Results leave through one more.
pub const INPUTS: u32 = 5;
pub const COUNT: u32 = INPUTS + 1;

ptx::shared! {
    static TILES: [Bf16], align = 1024;
}

/// One thread's part of 64 rows in bf16, in eight fragments of 16 columns.
pub type Fragments = [[Bf16x2; 4]; 8];

#[inline(always)]
pub fn at(index: u32) -> Shared<Bf16> {
    TILES.address().byte_add((index * BYTES) as usize)
}

/// The first of a consumer's 64 rows in a tile.
#[inline(always)]
pub fn rows_of(tile: Shared<Bf16>, consumer: u32) -> Shared<Bf16> {
    tile.byte_add((consumer * 64 * ROW_BYTES) as usize)
}

/// The tensor map's coordinates for one half of a tile.
#[inline(always)]
pub fn corner(head: u32, row: u32, half: u32) -> [i32; 3] {
    [half * 64, row, head].map(u32::cast_signed)
}

/// Starts to bring a tile's values into L2.
#[inline(always)]
pub unsafe fn prefetch(map: *const TensorMap, head: u32, row: u32) {
    for half in 0..2 {
        let corner = corner(head, row, half);
        unsafe { ptx!("cp.async.bulk.prefetch.tensor.3d.L2.global", map, corner) };
    }
}

/// Starts to copy a consumer's rows to `map`. The copy leaves out those past the sequence's end.
#[inline(always)]
pub unsafe fn store(
    rows: Fragments,
    consumer: u32,
    map: *const TensorMap,
    head: u32,
    first_row: u32,
) {
    let tile = rows_of(at(INPUTS), consumer);
    let (thread, lane) = (sreg::tid_x() % 128, sreg::tid_x() % 32);
    // The four 8 × 8 pieces of a fragment go down and then across.
    let (piece, line) = (address::matrix(lane, 0), address::row(lane, 0));
    let row = thread / 32 * 16 + piece % 2 * 8 + line;
    // Barriers 1 and 2 are the consumers' turns.
    let barrier = 3 + consumer;
    unsafe {
        ptx::cp_async_bulk_wait_group_read::<0>();
        ptx::bar_sync_count(barrier, 128);
        for (part, pairs) in (0..).zip(rows) {
            let swizzled = (part % 4 * 2 + piece / 2) ^ line;
            let offset = part / 4 * HALF_BYTES + row * ROW_BYTES + swizzled * 16;
            let pairs = pairs.map(Bf16x2::to_bits);
            ptx::stmatrix_sync_aligned_m8n8_x4_shared_b16(tile.byte_add(offset as usize), pairs);
        }
        ptx::fence_proxy_async_shared_cta();
        ptx::bar_sync_count(barrier, 128);
        if thread == 0 {
            for half in 0..2 {
                ptx!(
                    "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group",
                    map,
                    corner(head, first_row + consumer * 64, half),
                    tile.byte_add((half * HALF_BYTES) as usize),
                );
            }
            ptx::cp_async_bulk_commit_group();
        }
    }
}
