//! A bf16 matrix product for Hopper: `c = a · bᵀ`, with all three row-major and sums in f32.
//!
//! Each block stays on its SM and takes tile after tile. One warpgroup only loads, through the tensor copy engine, into
//! a ring of stages. Two others multiply, each for half of the tile's rows. The copy engine reads zeros beyond a
//! matrix's edge and drops what is written there, so the sizes need not be multiples of a tile's.
//!
//! The host chooses the tile's width and the cluster's size, so that few SMs are left with nothing to do.

#![no_std]

mod consumer;
mod output;
mod producer;
mod ring;
mod tiles;

use output::{OUTPUT_BYTES, OutputMaps, STRIP_COLUMNS, STRIP_ROWS};
use ptx::kernel::TensorMap;
use ptx::matrix::{Shape, Wgmma};
use ptx::{Bf16, sreg, warp};
use ring::{RING_BYTES, Ring};
use tiles::{Axis, CONSUMERS, TILE_K, TILE_M, Tiles};

/// The grid has one dimension and any length. A cluster is one block, or two whose tiles lie one above the other.
/// The launch may overlap the kernel before it.
///
/// # Safety
///
/// The maps must describe the matrices, and no size may be 0 or above 2³⁰.
///
/// | Map | Rows of a box | Columns of a box | Swizzle |
/// |---|---|---|---|
/// | `a` | 128, but at most `m` | 64 | 128 bytes |
/// | `b` | `TILE_N`, divided by the cluster's size, but at most `n` | 64 | 128 bytes |
/// | `c` | 16 | 64 | 128 bytes |
/// | `c_narrow` | 16 | `TILE_N % 64`; if that is 0, the map is not used | None |
#[ptx::kernel(
    gemm_128x256 = <256>,
    gemm_128x240 = <240>,
    gemm_128x224 = <224>,
    gemm_128x208 = <208>,
    gemm_128x192 = <192>,
    gemm_128x160 = <160>,
    gemm_128x128 = <128>,
    gemm_128x96 = <96>,
    gemm_128x64 = <64>,
    gemm_128x32 = <32>
)]
pub unsafe fn gemm<const TILE_N: usize>(
    a: TensorMap,
    b: TensorMap,
    c: TensorMap,
    c_narrow: TensorMap,
    m: u32,
    n: u32,
    k: u32,
) where
    Shape<64, TILE_N, 16>: Wgmma<Bf16, Bf16, f32>,
{
    ptx::attributes!(
        threads = 128 * (1 + CONSUMERS),
        min_blocks = 1,
        dynamic_shared = RING_BYTES + OUTPUT_BYTES
    );
    let (a, b) = (a.address(), b.address());
    let c = OutputMaps {
        whole: c.address(),
        narrow: c_narrow.address(),
    };
    let tiles = Tiles::new(
        Axis {
            length: m,
            tile_length: TILE_M,
            strip_length: STRIP_ROWS,
        },
        Axis {
            length: n,
            tile_length: TILE_N as u32,
            strip_length: STRIP_COLUMNS,
        },
    );
    let steps = k.div_ceil(TILE_K);
    unsafe {
        if sreg::tid_x() == 32 {
            for map in [a, b, c.whole, c.narrow] {
                ptx::prefetch_tensormap(map);
            }
        }
        let ring = Ring::<TILE_N>::new();
        // A shuffle shows ptxas that a whole warp has the same role.
        let warp = warp::shuffle(sreg::tid_x() / 32, 0, warp::ALL);
        if warp < 4 {
            ptx::setmaxnreg_dec_sync_aligned_u32::<40>();
            if warp == 0 && ptx::elect_sync(warp::ALL).1 {
                producer::run(ring, a, b, tiles, steps);
            }
        } else {
            ptx::setmaxnreg_inc_sync_aligned_u32::<232>();
            consumer::run(ring, warp - 4, c, tiles, steps);
        }
    }
}
