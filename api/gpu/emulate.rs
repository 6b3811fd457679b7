//! Runs the suite on the CPU.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use ptxgen_gpu_bundle::{TILES, read_json};
use ptxgen_gpu_emulator::{Emulation, Tally};
use ptxgen_isa_model::Target;
use serde::Serialize;

use super::suite::{BundleContents, Machine, Plan};
use crate::database::Database;
use crate::filters::Filters;
use crate::{Answer, Error, Ptxgen};

#[derive(Debug, Clone, Default)]
pub struct EmulateRequest {
    /// The kind of cases. Timings are refused.
    pub contents: BundleContents,
    /// The forms to take. Their target is the suite's, and the default is sm_90a.
    pub filters: Filters,
    /// The most forms to take of each instruction.
    pub sample: Option<NonZeroUsize>,
    /// Chooses the forms of a sample, and the order of warps and of asynchronous completions.
    pub seed: u64,
    /// The ptxas beside which nvcc is. Only the checks of the C++ headers need it.
    pub ptxas: Option<PathBuf>,
}

/// A run on the CPU is no evidence about a GPU, so [`Ptxgen::gpu_record`] does not accept it.
#[derive(Debug, Serialize)]
pub struct EmulatedRun {
    pub target: Target,
    #[serde(flatten)]
    pub tally: Tally,
}

impl Ptxgen {
    /// Builds the suite's kernels and runs its cases with no GPU. It writes no results.
    pub fn gpu_emulate(&self, request: &EmulateRequest) -> Result<Answer<EmulatedRun>, Error> {
        self.answer(|database| emulate(request, database))
    }
}

fn emulate(request: &EmulateRequest, database: &Database) -> Result<EmulatedRun> {
    let plan = Plan {
        contents: &request.contents,
        filters: &request.filters,
        sample: request.sample,
        seed: request.seed,
        ptxas: request.ptxas.as_deref(),
        machine: Machine::Runner,
    };
    let folder = ptxgen_files::Folder::new()?;
    let suite = plan.build(database, folder.path())?;
    let mut tiles = Vec::new();
    if !matches!(request.contents, BundleContents::Values) {
        tiles = read_json(&folder.path().join(TILES))?;
    }
    let emulation = Emulation {
        suite: &suite,
        tiles: &tiles,
        folder: folder.path(),
        seed: request.seed,
    };
    let notices = &database.notices;
    let progress = |done| notices.step("running", done, suite.cases.len());
    progress(0);
    Ok(EmulatedRun {
        target: suite.target.parse()?,
        tally: emulation.run(&progress),
    })
}
