//! Times kernels with the search for hazards and without it, on one core and on two.
//!
//! Each time is the least of several runs. The arguments, if any, name the kernels. nvcc must be on the path.

use std::process::Command;
use std::time::Instant;

use ptxgen_runner::{Launch, Machine};

/// The program has this allocator too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RUNS: usize = 5;
const WORDS: usize = 1 << 22;

/// The kernels of `hazards.cu`, with their numbers of blocks.
const KERNELS: [(&str, u32); 10] = [
    ("arithmetic", 128),
    ("stream", 16384),
    ("reduction", 2048),
    ("plain_product", 256),
    ("tiled_product", 256),
    ("transpose", 1024),
    ("strided", 128),
    ("histogram", 256),
    ("lookups", 256),
    ("chain", 512),
];

fn seconds(ptx: &str, (name, blocks): (&str, u32), cores: usize, finds_hazards: bool) -> f64 {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build();
    let (mut machine, mut input) = (Machine::default(), vec![0; 4 * WORDS]);
    fastrand::Rng::with_seed(1).fill(&mut input);
    let kernel = machine.load(ptx).unwrap().kernel(name).unwrap();
    let buffers = [
        machine.allocate("in", input),
        machine.allocate_zeros("out", 4 * WORDS as u64),
    ];
    let arguments = buffers.map(|address| address.unwrap().to_le_bytes().into());
    let launch = Launch {
        finds_hazards,
        ..Launch::new([blocks, 1, 1], [256, 1, 1], arguments.into())
    };
    let start = Instant::now();
    let report = pool.unwrap().install(|| machine.launch(&kernel, &launch));
    let (seconds, report) = (start.elapsed().as_secs_f64(), report.unwrap());
    assert_eq!((report.fault, report.hazards), (None, Vec::new()));
    seconds
}

fn main() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/hazards.cu");
    let compiled = Command::new("nvcc")
        .args(["-ptx", "-arch=sm_90", "-o", "-", source])
        .output();
    let ptx = String::from_utf8(compiled.expect("nvcc is on the path").stdout).unwrap();
    let names: Vec<String> = std::env::args()
        .skip(1)
        .filter(|it| !it.starts_with('-'))
        .collect();
    for kernel in KERNELS {
        if !names.is_empty() && !names.iter().any(|it| it == kernel.0) {
            continue;
        }
        print!("{:14}", kernel.0);
        for cores in [1, 2] {
            // The two ways take turns, since a machine's speed drifts.
            let [mut with, mut without] = [f64::INFINITY; 2];
            for _ in 0..RUNS {
                with = with.min(seconds(&ptx, kernel, cores, true));
                without = without.min(seconds(&ptx, kernel, cores, false));
            }
            print!(
                "   cores: {cores}, {:6.1} ms without, {:4.1} times that with",
                without * 1e3,
                with / without
            );
        }
        println!();
    }
}
