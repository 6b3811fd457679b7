//! The bytes that an access surely covers.

use itertools::Itertools;

use super::descriptor::Descriptor;
use crate::program::{Program, SharedVariable};
use crate::values::{MOST_THREADS, Origin, Threads, Value, Values, WARP_SIZE};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Memory {
    /// The block's own shared memory.
    Shared,
    /// The shared memory of another block, with that block's rank if it is known.
    Peer(Option<u8>),
    Tensor,
    Global,
}

#[derive(Clone)]
pub(crate) struct Access {
    pub memory: Memory,
    pub writes: bool,
    pub address: Value,
    /// Each thread covers at least so many bytes, or columns of tensor memory.
    pub bytes: i64,
    /// Whether the access is to a tile that goes on past those bytes.
    pub is_open_ended: bool,
    /// Whether a tensor map gives the extent.
    pub is_box: bool,
    /// What the address must be a multiple of, for a copy.
    pub alignment: i64,
    pub descriptor: Option<Descriptor>,
    pub is_matrix_load: bool,
    /// The threads that make the access and surely exist.
    pub threads: Threads,
    /// The known parts of their addresses lie within these bounds.
    pub bounds: [i64; 2],
    /// The threads that together cover the whole variable, if a block of some size does just that.
    pub filling: Option<Threads>,
    /// The first thread whose address leaves the variable, which shows that the block is smaller.
    pub first_outside: Option<usize>,
}

impl Access {
    pub fn new(memory: Memory, writes: bool, address: Value, threads: Threads) -> Self {
        Self {
            memory,
            writes,
            address,
            bytes: 1,
            is_open_ended: false,
            is_box: false,
            alignment: 1,
            descriptor: None,
            is_matrix_load: false,
            threads,
            bounds: [0, 0],
            filling: None,
            first_outside: None,
        }
    }

    pub fn variable<'p>(&self, program: &'p Program<'p>) -> Option<&'p SharedVariable<'p>> {
        match self.address.origin {
            Some(Origin::Shared(index)) => program.variables.get(index as usize),
            _ => None,
        }
    }

    /// The known part of a thread's address.
    pub fn start(&self, thread: usize, values: &Values<'_>) -> i64 {
        i64::from(values.at(self.address, thread) as i32)
    }

    /// Keeps the threads that surely exist and stay in the variable, and finds the bounds.
    pub fn measure(&mut self, program: &Program<'_>, values: &Values<'_>) {
        let limits = match self.variable(program) {
            Some(it) if self.address.is_known() => {
                it.bytes.map(|bytes| [it.start, it.start + bytes])
            }
            _ => None,
        };
        let is_inside = |&thread: &usize| {
            let start = self.start(thread, values);
            limits.is_none_or(|[first, end]| first <= start && start + self.bytes <= end)
        };
        let first = self.threads.iter().next().unwrap_or(0);
        let end = match program.shape.least_threads {
            least if first < least => least,
            least => first + least.min(WARP_SIZE - first % WARP_SIZE),
        };
        let existing = self.threads.iter().take_while(|&it| it < end);
        let threads: Threads = existing.filter(is_inside).collect();

        let (mut filling, mut first_outside) = (None, None);
        if let Some(limits) = limits {
            let widest = match program.shape.required {
                None if self.address.table.is_some() => {
                    first_outside = self.threads.iter().find(|it| !is_inside(it));
                    let end = first_outside.unwrap_or(MOST_THREADS);
                    self.threads.iter().take_while(|&it| it < end).collect()
                }
                _ => threads.clone(),
            };
            let is_dense = widest.count() as i64 * self.bytes >= limits[1] - limits[0];
            filling = (is_dense && self.bounds_of(&widest, values) == limits).then_some(widest);
        }
        self.bounds = self.bounds_of(&threads, values);
        self.first_outside = first_outside.filter(|&it| it > first);
        (self.threads, self.filling) = (threads, filling);
    }

    fn bounds_of(&self, threads: &Threads, values: &Values<'_>) -> [i64; 2] {
        let starts = threads.iter().map(|it| self.start(it, values));
        let bounds = starts.minmax().into_option();
        bounds.map_or([0, 0], |(least, most)| [least, most + self.bytes])
    }
}
