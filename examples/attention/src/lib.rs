//! Attention's forward pass for Hopper: bf16, head dimension 128, causal or not, for any sequence length.
//!
//! Each block stays on its SM and takes task after task: 128 queries of one head, against all their keys, 128 at a time.
//! One warpgroup only loads. Two others have 64 queries each, and take turns on the tensor cores: while one multiplies,
//! the other computes its softmax.

#![no_std]

mod buffer;
mod softmax;

use buffer::{Buffer, HALF_BYTES, KEYS, OUTPUT, QUERIES, ROW_BYTES, VALUES};
use ptx::kernel::{MatrixDescriptor, Swizzle, TensorMap};
use ptx::layout::stmatrix_address_8rows_x4 as address;
use ptx::{Accumulator, Bf16, Bf16x2, Shared, ptx, sreg, warp};
use softmax::{Rounded, Softmax, rescale, round};

/// The queries of a task, and the keys of a step.
const TILE: u32 = 128;

#[derive(Clone, Copy)]
struct Task {
    head: u32,
    first_query: u32,
    /// The tiles of keys that it sees. They are taken from the last, which alone needs a mask.
    steps: u32,
}

/// # Safety
///
/// Each map must describe `heads` × `length` × 128 values, with a 128-byte swizzle and boxes of 64 columns by 128 rows
/// (64 for `o`). `length` and `scale` must be above zero. The launch needs 192 KiB of dynamic shared memory, and
/// is fastest with a block for each SM.
#[ptx::kernel(attention = <false>, causal_attention = <true>)]
pub unsafe fn forward<const CAUSAL: bool>(
    q: TensorMap,
    k: TensorMap,
    v: TensorMap,
    o: TensorMap,
    heads: u32,
    length: u32,
    scale: f32,
) {
    ptx::attributes!(threads = 384, min_blocks = 1);
    let (q, k, v, o) = (q.address(), k.address(), v.address(), o.address());
    unsafe {
        buffer::prepare_barriers();
        // A shuffle shows ptxas that a whole warp has the same role.
        let warpgroup = warp::shuffle(sreg::tid_x() / 128, 0, warp::ALL);
        if warpgroup == 0 {
            ptx::setmaxnreg_dec_sync_aligned_u32::<24>();
            if sreg::tid_x() == 0 {
                produce(q, k, v, tasks::<CAUSAL>(heads, length));
            }
        } else {
            ptx::setmaxnreg_inc_sync_aligned_u32::<240>();
            consume::<CAUSAL>(
                warpgroup - 1,
                o,
                tasks::<CAUSAL>(heads, length),
                length,
                scale,
            );
        }
    }
}

/// This block's tasks. Causal ones come in pairs, a long and a short one, so that every pair is the same work.
#[inline(always)]
fn tasks<const CAUSAL: bool>(heads: u32, length: u32) -> impl Iterator<Item = Task> {
    let tiles = length.div_ceil(TILE);
    let shares = if CAUSAL { tiles.div_ceil(2) } else { tiles };
    let (mut share, mut is_second) = (sreg::ctaid_x(), false);
    core::iter::from_fn(move || {
        let (head, short) = (share / shares, share % shares);
        let long = tiles - 1 - short;
        let tile = if is_second { short } else { long };
        is_second = CAUSAL && !is_second && short != long;
        if !is_second {
            share += sreg::nctaid_x();
        }
        (head < heads).then_some(Task {
            head,
            first_query: tile * TILE,
            steps: if CAUSAL { tile + 1 } else { tiles },
        })
    })
}

#[inline(always)]
unsafe fn produce(
    q: *const TensorMap,
    k: *const TensorMap,
    v: *const TensorMap,
    tasks: impl Iterator<Item = Task>,
) {
    let (mut queries, mut keys, mut values) = (QUERIES, KEYS, VALUES);
    for task in tasks {
        unsafe {
            keys.fill(k, task.head, (task.steps - 1) * TILE);
            queries.fill(q, task.head, task.first_query);
            for step in (1..task.steps).rev() {
                keys.fill(k, task.head, (step - 1) * TILE);
                values.fill(v, task.head, step * TILE);
            }
            values.fill(v, task.head, 0);
        }
    }
}

#[inline(always)]
unsafe fn consume<const CAUSAL: bool>(
    consumer: u32,
    o: *const TensorMap,
    tasks: impl Iterator<Item = Task>,
    length: u32,
    scale: f32,
) {
    let (mut queries, mut keys, mut values) = (QUERIES, KEYS, VALUES);
    let (my_turn, other_turn) = (1 + consumer, 2 - consumer);
    let my_rows = (consumer * 64 * ROW_BYTES) as usize;
    unsafe {
        if consumer == 1 {
            ptx::bar_arrive(other_turn, 256);
        }
        for task in tasks {
            let q = queries.take().byte_add(my_rows);
            let mut scores = start_scores(q, keys.take()).wait::<0>();
            keys.release();
            if CAUSAL {
                softmax::mask(&mut scores, |row| consumer * 64 + row + 1);
            } else if !length.is_multiple_of(TILE) {
                softmax::mask(&mut scores, |_| length % TILE);
            }
            let mut softmax = Softmax::new(scale);
            softmax.exponentiate(&mut scores);
            let (mut weights, mut sums) = (round(&scores), Accumulator::zeroed());

            for _ in 1..task.steps {
                let k = keys.take();
                ptx::bar_sync_count(my_turn, 256);
                let scores = start_scores(q, k);
                start_sums(&mut sums, &weights, values.take());
                ptx::bar_arrive(other_turn, 256);
                let mut scores = scores.wait::<1>();
                keys.release();
                let factors = softmax.exponentiate(&mut scores);
                let finished = sums.wait::<0>();
                values.release();
                weights = round(&scores);
                sums = Accumulator::new(rescale(finished, factors));
            }

            queries.release();
            start_sums(&mut sums, &weights, values.take());
            let factors = softmax.normalizers();
            let finished = sums.wait::<0>();
            values.release();
            store(round(&rescale(finished, factors)), consumer, o, task);
        }
    }
    ptx::cp_async_bulk_wait_group::<0>();
}

#[inline(always)]
fn descriptor(tile: Shared<Bf16>) -> MatrixDescriptor {
    MatrixDescriptor::new(tile)
        .swizzle(Swizzle::Bytes128)
        .stride(8 * ROW_BYTES)
}

/// Starts `q · kᵀ`.
#[inline(always)]
unsafe fn start_scores(q: Shared<Bf16>, k: Shared<Bf16>) -> Accumulator<f32, 64> {
    let (q, k) = (descriptor(q).wgmma(), descriptor(k).wgmma());
    let mut scores = Accumulator::zeroed();
    unsafe {
        ptx::wgmma_fence_sync_aligned();
        for part in 0..8 {
            // A descriptor counts in units of 16 bytes.
            let along = u64::from(part / 4 * HALF_BYTES + part % 4 * 32) / 16;
            ptx::wgmma_mma_async_sync_aligned_m64n128k16_f32_bf16_bf16::<1, 1, 0, 0>(
                &mut scores,
                q + along,
                k + along,
                part != 0,
            );
        }
        ptx::wgmma_commit_group_sync_aligned();
    }
    scores
}

/// Starts to add `weights · v`.
#[inline(always)]
unsafe fn start_sums(sums: &mut Accumulator<f32, 64>, weights: &Rounded, v: Shared<Bf16>) {
    let v = descriptor(v).leading(HALF_BYTES).wgmma();
    unsafe {
        ptx::wgmma_fence_sync_aligned();
        for (part, &weights) in weights.iter().enumerate() {
            let sixteen_rows = part as u64 * u64::from(ROW_BYTES);
            ptx::wgmma_mma_async_sync_aligned_m64n128k16_f32_bf16_bf16_areg::<1, 1, 1>(
                sums,
                weights,
                v + sixteen_rows,
                true,
            );
        }
        ptx::wgmma_commit_group_sync_aligned();
    }
}

/// Sends a consumer's 64 rows out through shared memory. The copy leaves out those past the sequence's end.
#[inline(always)]
unsafe fn store(rows: Rounded, consumer: u32, o: *const TensorMap, task: Task) {
    let tile = Buffer::tile(OUTPUT).byte_add((consumer * 64 * ROW_BYTES) as usize);
    let (thread, lane) = (sreg::tid_x() % 128, sreg::laneid());
    // The four 8 × 8 pieces go down and then across.
    let (piece, line) = (address::matrix(lane, 0), address::row(lane, 0));
    let row = thread / 32 * 16 + piece % 2 * 8 + line;
    unsafe {
        ptx::cp_async_bulk_wait_group_read::<0>();
        ptx::bar_sync_count(3 + consumer, 128);
        for part in 0..8 {
            let swizzled = (part % 4 * 2 + piece / 2) ^ line;
            let offset = part / 4 * HALF_BYTES + row * ROW_BYTES + swizzled * 16;
            let pairs = rows[part as usize].map(Bf16x2::to_bits);
            ptx::stmatrix_sync_aligned_m8n8_x4_shared_b16(tile.byte_add(offset as usize), pairs);
        }
        ptx::fence_proxy_async_shared_cta();
        ptx::bar_sync_count(3 + consumer, 128);
        if thread == 0 {
            for half in 0..2 {
                let corner =
                    [half * 64, task.first_query + consumer * 64, task.head].map(u32::cast_signed);
                let from = tile.byte_add((half * HALF_BYTES) as usize);
                ptx!(
                    "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group",
                    o,
                    corner,
                    from
                );
            }
            ptx::cp_async_bulk_commit_group();
        }
    }
}
