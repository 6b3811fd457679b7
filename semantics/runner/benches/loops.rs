//! Times kernels on one core and on two, beside the same threads in a plain native loop.
//!
//! Each figure is the least of several runs. The arguments, if any, name the kernels.

use std::hint::black_box;
use std::time::{Duration, Instant};

use ptxgen_runner::{Launch, Machine};

const RUNS: usize = 15;
const BLOCK: u32 = 256;

/// What one thread computes from its word and the number of rounds.
type Thread = fn(u32, u32) -> u32;

struct Benchmark {
    name: &'static str,
    blocks: u32,
    rounds: u32,
    native: Option<Thread>,
}

fn integer_chain(mut x: u32, rounds: u32) -> u32 {
    for round in 0..rounds {
        x = x.wrapping_mul(1664525).wrapping_add(round);
        x ^= x >> 13;
    }
    x
}

fn integer_mix(mut a: u32, rounds: u32) -> u32 {
    let (mut b, mut c, mut d) = (1u32, 2u32, 3u32);
    for round in 0..rounds {
        a = a.wrapping_add(b);
        c ^= d;
        b ^= a >> 3;
        d = d.wrapping_add(c);
        c = c.wrapping_add(round);
    }
    a ^ d
}

fn float_chain(word: u32, rounds: u32) -> u32 {
    (0..rounds)
        .fold(word as f32, |x, _| x * 0.999 + 0.5)
        .to_bits()
}

fn float_mix(word: u32, rounds: u32) -> u32 {
    let (mut x, mut a, mut b) = (word as f32, 0f32, 0f32);
    for _ in 0..rounds {
        x += 0.25;
        a -= x * x;
        b += x * x * x;
    }
    (a + b).to_bits()
}

/// The least time of some runs, and the last result.
fn least<T>(mut run: impl FnMut() -> (Duration, T)) -> (f64, T) {
    let (mut least, mut result) = run();
    for _ in 1..RUNS {
        let (time, latest) = run();
        (least, result) = (least.min(time), latest);
    }
    (least.as_secs_f64(), result)
}

impl Benchmark {
    /// The seconds, the steps and the buffer afterwards.
    fn on_runner(&self, cores: usize) -> (f64, (u64, Vec<u8>)) {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(cores)
            .build()
            .unwrap();
        let mut machine = Machine::default();
        let kernel = machine
            .load(include_str!("loops.ptx"))
            .unwrap()
            .kernel(self.name)
            .unwrap();
        least(|| {
            let words = (0..self.blocks * BLOCK)
                .flat_map(u32::to_le_bytes)
                .collect();
            let data = machine.allocate("data", words).unwrap();
            let arguments = vec![data.to_le_bytes().into(), self.rounds.to_le_bytes().into()];
            let launch = Launch::new([self.blocks, 1, 1], [BLOCK, 1, 1], arguments);
            let start = Instant::now();
            let report = pool.install(|| machine.launch(&kernel, &launch)).unwrap();
            assert_eq!(report.fault, None);
            (start.elapsed(), (report.steps, machine.free(data).unwrap()))
        })
    }

    /// A call through a pointer for each thread keeps the compiler from running threads side by side.
    fn natively(&self, thread: Thread) -> (f64, Vec<u8>) {
        least(|| {
            let start = Instant::now();
            let results = (0..self.blocks * BLOCK).map(|word| black_box(thread)(word, self.rounds));
            let bytes = results.flat_map(u32::to_le_bytes).collect();
            (start.elapsed(), bytes)
        })
    }

    fn print(&self) {
        let ((one, (steps, bytes)), (two, _)) = (self.on_runner(1), self.on_runner(2));
        print!(
            "{:14} {:7.1} ms {:6.1} ns a step",
            self.name,
            one * 1e3,
            one * 1e9 / steps as f64
        );
        print!("   two cores {:.2} times as fast", one / two);
        if let Some(thread) = self.native {
            let (native, expected) = self.natively(thread);
            assert!(bytes == expected, "the results differ");
            print!("   {:.2} of the native time", one / native);
        }
        println!();
    }
}

fn main() {
    let names: Vec<String> = std::env::args()
        .skip(1)
        .filter(|it| !it.starts_with('-'))
        .collect();
    let benchmarks: [(&str, u32, u32, Option<Thread>); 6] = [
        ("integer_chain", 128, 2000, Some(integer_chain)),
        ("integer_mix", 128, 2000, Some(integer_mix)),
        ("float_chain", 128, 2000, Some(float_chain)),
        ("float_mix", 128, 2000, Some(float_mix)),
        ("exchange", 128, 200, None),
        ("increment", 16384, 0, None),
    ];
    for (name, blocks, rounds, native) in benchmarks {
        if names.is_empty() || names.iter().any(|it| it == name) {
            Benchmark {
                name,
                blocks,
                rounds,
                native,
            }
            .print();
        }
    }
}
