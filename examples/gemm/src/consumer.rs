//! The warpgroups that multiply.

use ptx::kernel::{MatrixDescriptor, Swizzle};
use ptx::matrix::{Accumulate, Shape, Wgmma};
use ptx::{Bf16, Shared};

use crate::output::{Output, OutputMaps};
use crate::ring::{ROW_BYTES, Ring, Stage, spare_memory};
use crate::tiles::{CONSUMERS, Tiles};

/// At the kernel's end no products are left to hide the stores behind. So the second consumer leaves its last steps
/// until the first has started all of its own, and multiplies while the first stores. The ring must have more stages.
const LATE_STEPS: u32 = 3;
/// The named barrier at which the second consumer waits for that.
const HANDOVER: u32 = 1;

type Sums<const TILE_N: usize> = <Shape<64, TILE_N, 16> as Wgmma<Bf16, Bf16, f32>>::Accumulator;

/// `warp` counts from the first consumer's first warp.
#[inline(always)]
pub unsafe fn run<const TILE_N: usize>(
    mut ring: Ring<TILE_N>,
    warp: u32,
    c: OutputMaps,
    mut tiles: Tiles,
    steps: u32,
) where
    Shape<64, TILE_N, 16>: Wgmma<Bf16, Bf16, f32>,
{
    let (is_first, first_row) = (warp < 4, warp / 4 * 64);
    let strips = Output::<TILE_N>::STRIPS;
    let mut output = Output::<TILE_N>::new(c, spare_memory(), warp);
    // The kernel before this one may still use the memory of `c`.
    ptx::griddepcontrol_wait();
    unsafe {
        while let Some(patch) = tiles.next_patch() {
            let mut sums = Accumulate::zeroed();
            let mut stage = ring.take();
            multiply::<TILE_N>(&mut sums, stage, first_row, false);
            let tile = tiles.locate(patch);
            // A strip of the tile before leaves after each of the first steps.
            output.send(0);
            for step in 1..strips {
                if step < steps {
                    stage = next_step(&mut ring, &mut sums, stage, first_row);
                }
                output.send(step);
            }
            let staggers = !tiles.has_more() && steps >= strips + LATE_STEPS;
            for step in strips..steps {
                if staggers && !is_first && step + LATE_STEPS == steps {
                    ptx::bar_sync_count(HANDOVER, 128 * CONSUMERS);
                }
                stage = next_step(&mut ring, &mut sums, stage, first_row);
            }
            if staggers && is_first {
                ptx::bar_arrive(HANDOVER, 128 * CONSUMERS);
            }
            let sums = Accumulate::wait::<0>(sums);
            stage.release();
            output.hold(sums, tile);
        }
        output.finish();
    }
}

/// Starts the next stage's products, and releases the stage before once its own have ended.
#[inline(always)]
unsafe fn next_step<const TILE_N: usize>(
    ring: &mut Ring<TILE_N>,
    sums: &mut Sums<TILE_N>,
    before: Stage,
    first_row: u32,
) -> Stage
where
    Shape<64, TILE_N, 16>: Wgmma<Bf16, Bf16, f32>,
{
    unsafe {
        let stage = ring.take();
        multiply::<TILE_N>(sums, stage, first_row, true);
        ptx::wgmma_wait_group_sync_aligned::<1>();
        before.release();
        stage
    }
}

/// Starts one step's products as a group. Without `accumulate` they overwrite the sums.
#[inline(always)]
unsafe fn multiply<const TILE_N: usize>(
    sums: &mut Sums<TILE_N>,
    stage: Stage,
    first_row: u32,
    accumulate: bool,
) where
    Shape<64, TILE_N, 16>: Wgmma<Bf16, Bf16, f32>,
{
    let descriptor = |rows: Shared<Bf16>| {
        MatrixDescriptor::new(rows)
            .swizzle(Swizzle::Bytes128)
            .stride(8 * ROW_BYTES)
            .wgmma()
    };
    let a = descriptor(stage.a.byte_add((first_row * ROW_BYTES) as usize));
    let b = descriptor(stage.b);
    unsafe {
        ptx::wgmma_fence_sync_aligned();
        // Sixteen values further along K are 32 bytes, and a descriptor counts in units of 16.
        for along in [0, 2, 4, 6] {
            Shape::<64, TILE_N, 16>::wgmma(sums, a + along, b + along, accumulate || along > 0);
        }
        ptx::wgmma_commit_group_sync_aligned();
    }
}
