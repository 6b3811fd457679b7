//! The size of a block, which only some kernels state.

use ptxgen_isa_model::ordering::Queue;
use ptxgen_syntax::FunctionHead;

use crate::values::{MOST_THREADS, WARP_SIZE};

const WARPGROUP_SIZE: usize = 128;
/// A block of several rows is taken to be at least so wide.
const LEAST_ROW: usize = 8;

/// What is known of the threads of a block.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BlockShape {
    /// The sizes in `.reqntid`.
    pub required: Option<[usize; 3]>,
    pub most_threads: usize,
    /// So many threads are taken to exist.
    pub least_threads: usize,
    /// Whether the block can be taken as one row of threads.
    pub is_flat: bool,
}

impl BlockShape {
    /// `reads_axis` says which axes of `%tid` the program reads.
    pub fn of(head: &FunctionHead<'_>, reads_axis: [bool; 3], queues: &[Queue]) -> Self {
        let sizes = |keyword: &str| {
            let tuning = head.tuning.iter().find(|it| it.keyword.text == keyword)?;
            let size = |axis| tuning.numbers.get(axis).map_or(1, |&it: &u64| it);
            let sizes = [0, 1, 2].map(|axis| size(axis).min(2 * MOST_THREADS as u64) as usize);
            (1..=MOST_THREADS)
                .contains(&sizes.iter().product())
                .then_some(sizes)
        };
        let required = sizes(".reqntid");
        let most = required.or(sizes(".maxntid"));
        let most_threads = most.map_or(MOST_THREADS, |it| it.iter().product());
        // A kernel that reads all three axes mostly does so to number its threads in one row.
        let is_flat = !reads_axis[1] || reads_axis[2];
        let has_products = queues
            .iter()
            .any(|it| matches!(it, Queue::Products | Queue::TensorOperations));
        let least_threads = match required {
            Some(_) => most_threads,
            None if !is_flat => LEAST_ROW,
            // A kernel with products is written for one size of block.
            None if has_products => most.map_or(WARPGROUP_SIZE, |_| most_threads),
            None => WARP_SIZE,
        };
        Self {
            required,
            most_threads,
            least_threads,
            is_flat,
        }
    }
}
