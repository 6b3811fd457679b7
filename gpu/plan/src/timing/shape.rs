//! What a benchmark measures, and the sizes of its loops and of its buffer.

use ptxgen_gpu_bundle::Benchmark;

/// Where things are in the buffer that a benchmark gets, in bytes. It starts as zeros.
pub struct BufferParts {
    /// From 0, each of two loops has 16 bytes for each thread: the clock before it and after it.
    pub clocks_of_a_loop: usize,
    pub zeros: usize,
    pub sink: usize,
    pub data: usize,
    pub data_of_a_statement: usize,
    pub bytes: usize,
}

/// A part has 16 bytes for each of 1,024 threads.
const PART: usize = 16 << 10;
pub const BUFFER: BufferParts = BufferParts {
    clocks_of_a_loop: PART,
    zeros: 2 * PART,
    sink: 3 * PART,
    data: 4 * PART,
    data_of_a_statement: PART,
    bytes: 22 * PART,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Latency,
    Throughput,
}

impl Measure {
    /// A benchmark that has no kernel yet.
    pub fn bare_benchmark(self) -> Benchmark {
        Benchmark {
            is_latency: self == Self::Latency,
            buffer_bytes: BUFFER.bytes,
            clock_bytes: BUFFER.clocks_of_a_loop,
            ..Benchmark::default()
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub threads: usize,
    /// How many chains each thread has, independent of each other.
    pub chains: usize,
    /// The statements of a chain in a round.
    pub length: usize,
}
