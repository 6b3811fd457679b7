//! A consumer's way through its tasks.
//!
//! In each turn a consumer starts two products: the scores for one tile of keys, and the sums for the tile before it.
//! This goes on from one task to the next, so the tensor cores have work while a task's results are stored.

use ptx::kernel::TensorMap;

use crate::products::{Product, start_scores, start_sums};
use crate::ring::Rings;
use crate::softmax::{self, Softmax, Values, rescale, round};
use crate::tasks::Task;
use crate::tile;

#[inline(always)]
pub unsafe fn consume<const CAUSAL: bool, const CLUSTER: u32>(
    consumer: u32,
    mut rings: Rings<CLUSTER>,
    o: *const TensorMap,
    mut tasks: impl Iterator<Item = Task>,
    length: u32,
    scale: f32,
) {
    let Some(mut task) = tasks.next() else { return };
    unsafe {
        let turn = Turn::new(consumer);
        let mut queries = tile::rows_of(rings.queries.take(), consumer);
        let mut sums = Product::zeroed();
        turn.wait();
        let scores = start_scores(queries, rings.keys.take());
        turn.pass();
        let mut first_scores = scores.wait::<0>();
        loop {
            let next = tasks.next();
            rings.keys.release();
            if CAUSAL {
                softmax::mask(&mut first_scores, |row| consumer * 64 + row + 1);
            } else if !length.is_multiple_of(tile::ROWS) {
                softmax::mask(&mut first_scores, |_| length % tile::ROWS);
            }
            let (mut softmax, mut weights) = Softmax::start(&first_scores, scale);

            for step in 1..task.steps {
                let keys = rings.keys.take();
                turn.wait();
                let scores = start_scores(queries, keys);
                start_sums(&mut sums, &weights, rings.values.take(), step == 1);
                turn.pass();

                let scores = scores.wait::<1>();
                rings.keys.release();
                // This branch also stops ptxas from moving the next wait above the exponentials.
                if step + 1 == task.steps {
                    rings.queries.release();
                }
                let mut finished = sums.wait::<0>();
                rings.values.release();
                weights = softmax.step(&scores, &mut finished);
                sums = Product::new(finished);
            }
            if task.steps == 1 {
                rings.queries.release();
            }

            let store = |sums: Values| {
                let results = round(&rescale(sums, softmax.normalizers()));
                tile::store(results, consumer, o, task.head, task.first_query);
            };
            let values = rings.values.take();
            turn.wait();
            // Each arm starts the last sums itself. A branch before their wait makes ptxas serialize all products.
            let Some(next) = next else {
                start_sums(&mut sums, &weights, values, task.steps == 1);
                turn.pass();
                store(sums.wait::<0>());
                break;
            };
            start_sums(&mut sums, &weights, values, task.steps == 1);
            queries = tile::rows_of(rings.queries.take(), consumer);
            let scores = start_scores(queries, rings.keys.take());
            turn.pass();

            let finished = sums.wait::<1>();
            rings.values.release();
            store(finished);
            sums = Product::new(finished);
            first_scores = scores.wait::<0>();
            task = next;
        }
    }
    ptx::cp_async_bulk_wait_group_read::<0>();
}

/// The right to start products, which the two consumers pass to each other through barriers 1 and 2.
struct Turn {
    consumer: u32,
}

impl Turn {
    /// Consumer 0 goes first.
    #[inline(always)]
    unsafe fn new(consumer: u32) -> Self {
        let turn = Self { consumer };
        if consumer == 1 {
            unsafe { turn.pass() };
        }
        turn
    }

    #[inline(always)]
    unsafe fn wait(&self) {
        unsafe { ptx::bar_sync_count(1 + self.consumer, 256) };
    }

    #[inline(always)]
    unsafe fn pass(&self) {
        unsafe { ptx::bar_arrive(2 - self.consumer, 256) };
    }
}
