//! Attention's forward pass for Hopper: bf16, head dimension 128, causal or not, for any sequence length.
//!
//! Each block stays on its SM and takes task after task: 128 queries of one head, against all their keys, 128 at a time.
//! One warpgroup, the producer, only loads. Two consumers have 64 queries each, and take turns on the tensor cores:
//! while one multiplies, the other computes its softmax.
//!
//! Without a causal mask, all tasks of a head need the same keys and values. Two blocks then form a cluster, in which
//! each loads half of every such tile and multicasts it.

#![no_std]

mod consumer;
mod products;
mod ring;
mod softmax;
mod tasks;
mod tile;

use ptx::kernel::TensorMap;
use ptx::{ptx, sreg, warp};
use ring::Rings;
use tasks::{Task, tasks};

/// # Safety
///
/// Each map must describe `heads` × `length` × 128 values, with a 128-byte swizzle and boxes of 64 columns by 128 rows
/// (64 for `o`). `length` and `scale` must be above zero. The launch is fastest with a block for each SM, and
/// `attention` needs an even number of blocks. A row's results are NaN or inexact if its largest score, times `scale`,
/// is beyond ±10⁸.
#[ptx::kernel(attention = <false, 2>, causal_attention = <true, 1>)]
pub unsafe fn forward<const CAUSAL: bool, const CLUSTER: u32>(
    q: TensorMap,
    k: TensorMap,
    v: TensorMap,
    o: TensorMap,
    heads: u32,
    length: u32,
    scale: f32,
) {
    ptx::attributes!(
        threads = 384,
        min_blocks = 1,
        cluster = CLUSTER,
        dynamic_shared = tile::COUNT * tile::BYTES
    );
    let (q, k, v, o) = (q.address(), k.address(), v.address(), o.address());
    let tasks = tasks::<CAUSAL, CLUSTER>(heads, length);
    unsafe {
        if sreg::tid_x() == 32 {
            for map in [q, k, v, o] {
                ptx::prefetch_tensormap(map);
            }
        }
        let rings = Rings::<CLUSTER>::new();
        // A shuffle shows ptxas that a whole warp has the same role.
        let warpgroup = warp::shuffle(sreg::tid_x() / 128, 0, warp::ALL);
        if warpgroup == 0 {
            ptx::setmaxnreg_dec_sync_aligned_u32::<40>();
            if sreg::tid_x() == 0 {
                produce(rings, q, k, v, tasks);
            }
        } else {
            ptx::setmaxnreg_inc_sync_aligned_u32::<232>();
            consumer::consume::<CAUSAL, CLUSTER>(warpgroup - 1, rings, o, tasks, length, scale);
        }
        // A block's barriers must outlive the other block's last arrival at them.
        if CLUSTER > 1 {
            ptx!("barrier.cluster.arrive.relaxed");
            ptx::barrier_cluster_wait();
        }
    }
}

/// Loads the tiles in the order in which the consumers take them. The values are one step behind the keys.
#[inline(always)]
unsafe fn produce<const CLUSTER: u32>(
    mut rings: Rings<CLUSTER>,
    q: *const TensorMap,
    k: *const TensorMap,
    v: *const TensorMap,
    tasks: impl Iterator<Item = Task>,
) {
    for task in tasks {
        let head = task.head;
        unsafe {
            // The queries have a single tile, which the task before is still using. They wait for it in L2.
            tile::prefetch(q, head, task.first_query);
            rings.keys.fill(k, head, (task.steps - 1) * tile::ROWS);
            rings.queries.fill(q, head, task.first_query);
            for step in (1..task.steps).rev() {
                rings.keys.fill(k, head, (step - 1) * tile::ROWS);
                rings.values.fill(v, head, step * tile::ROWS);
            }
            rings.values.fill(v, head, 0);
        }
    }
}
