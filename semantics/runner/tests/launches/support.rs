//! Short kernels with one buffer of words.

use ptxgen_launch::Limits;
use ptxgen_runner::{Error, Fault, Launch, Machine, Report};

/// The orders in which a kernel that is right must give the same result.
pub const SEEDS: std::ops::Range<u64> = 0..6;

pub struct Kernel {
    pub text: String,
    pub launch: Launch,
    pub words: Vec<u32>,
    pub limits: Limits,
}

/// A kernel `k` whose parameter points to `data`. Its body finds that address in `%data`, its thread's number in the block
/// in `%t`, its block's number in `%b`, its number in the grid in `%i`, and the address of that word in `%own`.
pub fn kernel(declarations: &str, body: &str) -> Kernel {
    let text = format!(
        ".version 8.7\n.target sm_90a\n.address_size 64\n{declarations}
        .entry k(.param .u64 data) {{
            .reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<16>, %t, %b, %i; .reg .b64 %d<8>, %data, %own;
            ld.param.u64 %data, [data]; mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mov.u32 %i, %ntid.x;
            mad.lo.u32 %i, %b, %i, %t; mad.wide.u32 %own, %i, 4, %data;
            {body}
        }}"
    );
    let launch = Launch::new([1; 3], [32, 1, 1], Vec::new());
    let limits = Limits {
        steps: 50_000_000,
        ..Limits::default()
    };
    Kernel {
        text,
        launch,
        words: vec![0; 32],
        limits,
    }
}

impl Kernel {
    /// Gives the buffer a zero for each thread.
    pub fn on(mut self, blocks: u32, threads: u32) -> Self {
        (self.launch.grid, self.launch.block) = ([blocks, 1, 1], [threads, 1, 1]);
        self.with(vec![0; (blocks * threads) as usize])
    }

    pub fn with(self, words: Vec<u32>) -> Self {
        Self { words, ..self }
    }

    pub fn in_clusters_of(mut self, blocks: u32) -> Self {
        self.launch.cluster = Some([blocks, 1, 1]);
        self
    }

    pub fn without_hazards(mut self) -> Self {
        self.launch.finds_hazards = false;
        self
    }

    pub fn try_seed(&self, seed: u64) -> Result<(Report, Vec<u32>), Error> {
        let mut machine = Machine::new(self.limits);
        let kernel = machine.load(&self.text)?.kernel("k")?;
        let data = machine.allocate(
            "data",
            self.words.iter().flat_map(|it| it.to_le_bytes()).collect(),
        )?;
        let launch = Launch {
            seed,
            arguments: vec![data.to_le_bytes().into()],
            ..self.launch.clone()
        };
        let report = machine.launch(&kernel, &launch)?;
        let words = machine
            .buffer(data)
            .unwrap()
            .as_chunks()
            .0
            .iter()
            .map(|&it| u32::from_le_bytes(it));
        Ok((report, words.collect()))
    }

    pub fn seed(&self, seed: u64) -> Vec<u32> {
        let (report, words) = self.try_seed(seed).unwrap();
        assert_eq!(report.fault, None, "seed {seed}");
        words
    }

    /// The buffer afterwards, which must be the same in every order.
    pub fn result(&self) -> Vec<u32> {
        let first = self.seed(0);
        for seed in SEEDS.skip(1) {
            assert_eq!(self.seed(seed), first, "seed {seed}");
        }
        first
    }

    pub fn fault(&self) -> Fault {
        self.try_seed(0).unwrap().0.fault.expect("a fault")
    }
}

pub fn each(count: u32, word: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..count).map(word).collect()
}
