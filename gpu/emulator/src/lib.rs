//! Runs the cases of the GPU suite on the CPU, with `ptxgen-runner` as the judge's device.
//!
//! Such a run says nothing of a GPU. So it ends in a [`Tally`], and never in the results that a database accepts.

mod device;
mod tally;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use ptxgen_gpu_bundle::{Case, CaseKind, Outcome, Suite, Tile};
use ptxgen_gpu_judge::judge;
use rayon::prelude::*;

use device::Emulator;
pub use tally::{Failure, Tally};

/// A core takes at most so many cases at a time, and loads their module once for them.
const CASES_IN_A_BATCH: usize = 500;

pub struct Emulation<'a> {
    pub suite: &'a Suite,
    pub tiles: &'a [Tile],
    /// The folder that has the PTX of the suite's modules.
    pub folder: &'a Path,
    /// Chooses the order of warps and of asynchronous completions.
    pub seed: u64,
}

impl Emulation<'_> {
    /// Runs every case, on all cores. `progress` is told how many are done.
    pub fn run(&self, progress: &(dyn Fn(usize) + Sync)) -> Tally {
        let cases = &self.suite.cases;
        let modules = cases.chunk_by(|a, b| a.kernel.ptx() == b.kernel.ptx());
        let batches = Vec::from_iter(modules.flat_map(|cases| cases.chunks(CASES_IN_A_BATCH)));
        let done = AtomicUsize::new(0);
        let run_batch = |batch: &[Case]| {
            let mut device = Emulator::new(self.folder, &self.suite.target, self.seed);
            let mut outcomes = Vec::new();
            for case in batch {
                outcomes.push(self.outcome(case, &mut device));
                progress(done.fetch_add(1, Ordering::Relaxed) + 1);
            }
            outcomes
        };
        let batches = batches.into_par_iter().with_max_len(1);
        let outcomes: Vec<Outcome> = batches.flat_map_iter(run_batch).collect();

        let mut tally = Tally::default();
        for (case, outcome) in cases.iter().zip(outcomes) {
            tally.add(case, outcome);
        }
        tally
    }

    fn outcome(&self, case: &Case, device: &mut Emulator<'_>) -> Outcome {
        if matches!(case.kind, CaseKind::Benchmark(_)) {
            return Outcome::Skipped("The runner models no timing.".to_owned());
        }
        device.forget_fault();
        judge(case, &self.suite.cases, self.tiles, device)
    }
}
