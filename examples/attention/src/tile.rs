//! The tiles in shared memory, and how a consumer moves its 64 rows of one to and from registers.

use core::array;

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

ptx::shared! {
    static TILES: [Bf16], align = 1024;
}

/// One thread's part of 64 rows, as the left operands of eight products.
pub type Fragments = [[Bf16x2; 4]; 8];

#[inline(always)]
pub fn at(index: u32) -> Shared<Bf16> {
    TILES.address().byte_add((index * BYTES) as usize)
}

/// The address that this thread gives to `ldmatrix` or `stmatrix`, for one fragment of a consumer's rows.
#[inline(always)]
fn fragment(tile: Shared<Bf16>, consumer: u32, part: usize) -> Shared<Bf16> {
    let (warp, lane, part) = (sreg::tid_x() / 32 % 4, sreg::tid_x() % 32, part as u32);
    // The four 8 × 8 pieces go down and then across.
    let (piece, line) = (address::matrix(lane, 0), address::row(lane, 0));
    let row = consumer * 64 + warp * 16 + piece % 2 * 8 + line;
    let swizzled = (part % 4 * 2 + piece / 2) ^ line;
    tile.byte_add((part / 4 * HALF_BYTES + row * ROW_BYTES + swizzled * 16) as usize)
}

/// Reads a consumer's rows. The warp may release the tile afterwards.
#[inline(always)]
pub unsafe fn load(tile: Shared<Bf16>, consumer: u32) -> Fragments {
    unsafe {
        let rows = array::from_fn(|part| {
            ptx::ldmatrix_sync_aligned_m8n8_x4_shared_b16(fragment(tile, consumer, part))
                .map(Bf16x2)
        });
        ptx::fence_proxy_async_shared_cta();
        ptx::bar_warp_sync(ptx::warp::ALL);
        rows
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
    let tile = at(INPUTS);
    // Barriers 1 and 2 are the consumers' turns.
    let barrier = 3 + consumer;
    unsafe {
        ptx::cp_async_bulk_wait_group_read::<0>();
        ptx::bar_sync_count(barrier, 128);
        for (part, pairs) in rows.into_iter().enumerate() {
            let pairs = pairs.map(Bf16x2::to_bits);
            ptx::stmatrix_sync_aligned_m8n8_x4_shared_b16(fragment(tile, consumer, part), pairs);
        }
        ptx::fence_proxy_async_shared_cta();
        ptx::bar_sync_count(barrier, 128);
        if sreg::tid_x().is_multiple_of(128) {
            for half in 0..2 {
                ptx!(
                    "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group",
                    map,
                    [half * 64, first_row + consumer * 64, head].map(u32::cast_signed),
                    tile.byte_add((half * HALF_BYTES + consumer * 64 * ROW_BYTES) as usize),
                );
            }
            ptx::cp_async_bulk_commit_group();
        }
    }
}
