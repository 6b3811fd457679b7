//! Times kernels on one core and on two, beside the same threads in a plain native loop.
//!
//! Each figure is the least of several runs. The arguments, if any, name the kernels.

use std::hint::black_box;
use std::time::Instant;

use ptxgen_runner::{Launch, Machine};

const RUNS: usize = 11;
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

impl Benchmark {
    /// The seconds, the steps and the buffer afterwards.
    fn on_runner(&self, cores: usize) -> (f64, u64, Vec<u8>) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build();
        let mut machine = Machine::default();
        let module = machine.load(include_str!("loops.ptx")).unwrap();
        let words = (0..self.blocks * BLOCK).flat_map(u32::to_le_bytes);
        let data = machine.allocate("data", words.collect()).unwrap();
        let arguments = vec![data.to_le_bytes().into(), self.rounds.to_le_bytes().into()];
        let launch = Launch {
            finds_hazards: false,
            ..Launch::new([self.blocks, 1, 1], [BLOCK, 1, 1], arguments)
        };
        let (kernel, start) = (module.kernel(self.name).unwrap(), Instant::now());
        let report = pool.unwrap().install(|| machine.launch(&kernel, &launch));
        let (seconds, report) = (start.elapsed().as_secs_f64(), report.unwrap());
        assert_eq!(report.fault, None);
        (seconds, report.steps, machine.free(data).unwrap())
    }

    /// A call through a pointer for each thread keeps the compiler from running threads side by side.
    fn natively(&self, thread: Thread) -> (f64, Vec<u8>) {
        let start = Instant::now();
        let results = (0..self.blocks * BLOCK).map(|word| black_box(thread)(word, self.rounds));
        let bytes = results.flat_map(u32::to_le_bytes).collect();
        (start.elapsed().as_secs_f64(), bytes)
    }

    /// Two launches that share nothing show how much the machine's second core can give.
    fn twice_at_once(&self) -> f64 {
        std::thread::scope(|scope| {
            let other = scope.spawn(|| self.on_runner(1).0);
            self.on_runner(1).0.max(other.join().unwrap())
        })
    }

    /// The ways take turns, since a machine's speed drifts.
    fn print(&self) {
        let [mut one, mut two, mut pair, mut native] = [f64::INFINITY; 4];
        let mut steps = 0;
        for _ in 0..RUNS {
            let (seconds, count, bytes) = self.on_runner(1);
            (one, two, steps) = (one.min(seconds), two.min(self.on_runner(2).0), count);
            pair = pair.min(self.twice_at_once());
            if let Some(thread) = self.native {
                let (seconds, expected) = self.natively(thread);
                assert!(bytes == expected, "the results differ");
                native = native.min(seconds);
            }
        }
        let (name, step) = (self.name, one * 1e9 / steps as f64);
        print!("{name:14} {:7.1} ms {step:6.1} ns a step", one * 1e3);
        print!("   two cores {:.2} times as fast", one / two);
        print!(" (two launches {:.2})", 2.0 * one / pair);
        if self.native.is_some() {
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
        ("integer_chain", 128, 4000, Some(integer_chain)),
        ("integer_mix", 128, 4000, Some(integer_mix)),
        ("float_chain", 128, 4000, Some(float_chain)),
        ("float_mix", 128, 4000, Some(float_mix)),
        ("exchange", 128, 400, None),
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
