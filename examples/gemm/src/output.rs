//! A finished tile waits in registers as bf16, and leaves a strip at a time while the next tile is multiplied.

use core::array;

use ptx::kernel::TensorMap;
use ptx::layout::stmatrix_address_8rows_x4 as given;
use ptx::matrix::Fragment;
use ptx::{Bf16, Bf16x2, Shared, ptx, sreg, warp};

use crate::tiles::{CONSUMERS, Tile};

/// A strip has a warp's rows of a tile, and so many columns. A tile's last strip may be narrower.
pub const STRIP_ROWS: u32 = 16;
pub const STRIP_COLUMNS: u32 = 64;
const STRIP_BYTES: u32 = STRIP_ROWS * STRIP_COLUMNS * size_of::<Bf16>() as u32;
/// The shared memory that results leave through. It has room for two strips of each warp.
pub const OUTPUT_BYTES: u32 = 4 * CONSUMERS * 2 * STRIP_BYTES;
/// A piece is the 16 columns that one `stmatrix` stores.
const MOST_PIECES: usize = 16;

/// The maps of `c`, for whole strips and for a narrower one.
#[derive(Clone, Copy)]
pub struct OutputMaps {
    pub whole: *const TensorMap,
    pub narrow: *const TensorMap,
}

/// One warp's part of a tile.
pub struct Output<const TILE_N: usize> {
    maps: OutputMaps,
    /// The warp's strips go through these two places in turn.
    rooms: [Shared<Bf16>; 2],
    warp: u32,
    pieces: [[u32; 4]; MOST_PIECES],
    held: Option<Tile>,
}

impl<const TILE_N: usize> Output<TILE_N> {
    pub const STRIPS: u32 = (TILE_N as u32).div_ceil(STRIP_COLUMNS);

    /// `memory` has [`OUTPUT_BYTES`], for all the warps.
    #[inline(always)]
    pub fn new(maps: OutputMaps, memory: Shared<Bf16>, warp: u32) -> Self {
        Self {
            maps,
            rooms: [0, 1].map(|turn| memory.byte_add(((2 * warp + turn) * STRIP_BYTES) as usize)),
            warp,
            pieces: [[0; 4]; MOST_PIECES],
            held: None,
        }
    }

    /// Takes a tile's sums. Every strip of the tile before must have been sent.
    #[inline(always)]
    pub fn hold(&mut self, sums: impl Fragment<Register = f32>, tile: Tile) {
        let pair = |first: usize| Bf16x2::from_f32([sums[first], sums[first + 1]]).to_bits();
        for piece in 0..TILE_N / 16 {
            self.pieces[piece] = array::from_fn(|index| pair(8 * piece + 2 * index));
        }
        self.held = Some(tile);
    }

    /// Sends a strip of the tile that is held, if any is. `strip` must be a constant, since it chooses registers.
    #[inline(always)]
    pub unsafe fn send(&mut self, strip: u32) {
        let Some(tile) = self.held else { return };
        let left = strip * STRIP_COLUMNS;
        let columns = STRIP_COLUMNS.min(TILE_N as u32 - left);
        let map = match columns {
            STRIP_COLUMNS => self.maps.whole,
            _ => self.maps.narrow,
        };
        let row = tile.rows.start + STRIP_ROWS * self.warp;
        let column = tile.columns.start + left;
        let is_stored = row >= tile.rows.first_stored && column >= tile.columns.first_stored;
        let room = self.rooms[0];
        self.rooms.reverse();
        unsafe {
            // The copy before last has to finish reading this room.
            ptx::cp_async_bulk_wait_group_read::<1>();
            ptx::bar_warp_sync(warp::ALL);
            for piece in 0..columns / 16 {
                let address = room.byte_add(lane_offset(piece, columns) as usize);
                let pairs = self.pieces[(left / 16 + piece) as usize];
                ptx::stmatrix_sync_aligned_m8n8_x4_shared_b16(address, pairs);
            }
            ptx::fence_proxy_async_shared_cta();
            ptx::bar_warp_sync(warp::ALL);
            if ptx::elect_sync(warp::ALL).1 {
                let corner = [column, row].map(u32::cast_signed);
                ptx!(@is_stored, "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group", map, corner, room);
                ptx::cp_async_bulk_commit_group();
            }
        }
    }

    /// Sends the last tile, and waits until the block's shared memory is no longer needed.
    #[inline(always)]
    pub unsafe fn finish(mut self) {
        for strip in 0..Self::STRIPS {
            unsafe { self.send(strip) };
        }
        ptx::cp_async_bulk_wait_group_read::<0>();
    }
}

/// The place that this lane gives `stmatrix`, for a piece of a strip of so many columns.
#[inline(always)]
fn lane_offset(piece: u32, columns: u32) -> u32 {
    let lane = sreg::laneid();
    // The four 8 × 8 matrices of a piece go down and then across. A row of one is a unit of 16 bytes.
    let (matrix, row) = (given::matrix(lane, 0), given::row(lane, 0));
    let swizzle = if columns == STRIP_COLUMNS { row } else { 0 };
    let unit = (2 * piece + matrix / 2) ^ swizzle;
    (matrix % 2 * 8 + row) * columns * size_of::<Bf16>() as u32 + 16 * unit
}
