//! Builds a bundle: a folder of cubins, a list of cases and the program that runs them.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, bail, ensure};
use ptxgen_codegen::output::{Files, OutputError, has_ledger, is_empty, write};
use ptxgen_gpu_bundle::{SUITE, write_json};
use ptxgen_isa_model::Target;
use serde::Serialize;

use super::suite::{BundleContents, Machine, Plan};
use crate::database::Database;
use crate::filters::Filters;
use crate::{Answer, Error, Ptxgen};

/// The name of a bundle's list of its files.
const OUTPUT: &str = "bundle";

#[derive(Debug, Clone, Default)]
pub struct BundleRequest {
    /// The folder to write, which must be new, empty or an earlier bundle.
    pub out: PathBuf,
    pub contents: BundleContents,
    /// The forms to take. Their target is the bundle's, and the default is sm_90a.
    pub filters: Filters,
    /// The most forms to take of each instruction.
    pub sample: Option<NonZeroUsize>,
    pub ptxas: Option<PathBuf>,
    /// The program that the bundle runs by. The default is the `ptxgen-gpu` beside the present program.
    pub program: Option<PathBuf>,
}

#[derive(Debug, Serialize)]
pub struct WrittenBundle {
    pub folder: PathBuf,
    pub target: Target,
    /// The number of cases, without the planted errors.
    pub cases: usize,
    pub bytes: u64,
}

impl Ptxgen {
    /// Builds a folder that runs on a machine with only the NVIDIA driver.
    pub fn gpu_bundle(&self, request: &BundleRequest) -> Result<Answer<WrittenBundle>, Error> {
        self.answer(|database| write_bundle(request, database))
    }
}

fn write_bundle(request: &BundleRequest, database: &Database) -> Result<WrittenBundle> {
    let program = match &request.program {
        Some(program) => program.clone(),
        None => {
            env::current_exe()?.with_file_name(format!("ptxgen-gpu{}", env::consts::EXE_SUFFIX))
        }
    };
    ensure!(
        program.is_file(),
        "there is no {}; `cargo install` and `cargo build` put it there",
        program.display()
    );
    let out = &request.out;
    ensure!(
        has_ledger(out, OUTPUT) || is_empty(out, &[])?,
        "{} is in use; choose another --out",
        out.display()
    );
    let staged = ptxgen_files::Folder::new()?;
    let plan = Plan {
        contents: &request.contents,
        filters: &request.filters,
        sample: request.sample,
        seed: 0,
        ptxas: request.ptxas.as_deref(),
        machine: Machine::Gpu,
    };
    let suite = plan.build(database, staged.path())?;
    write_json(&staged.path().join(SUITE), &suite)?;
    fs::copy(program, staged.path().join("run"))?;
    let (files, bytes) = read_files(staged.path())?;
    match write(out, &[files]) {
        Err(error @ OutputError::InTheWay(_)) => {
            bail!("{error}\nMove these away, or choose another --out")
        }
        result => result?,
    };
    Ok(WrittenBundle {
        folder: out.clone(),
        target: suite.target.parse()?,
        cases: suite
            .cases
            .iter()
            .filter(|case| !case.kind.is_planted())
            .count(),
        bytes,
    })
}

/// The files in a folder, and their total size.
fn read_files(folder: &Path) -> Result<(Files, u64)> {
    let (mut files, mut size) = (Files::new(OUTPUT), 0);
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let metadata = entry.metadata()?;
        size += metadata.len();
        let name = entry.file_name().to_string_lossy().into_owned();
        files.add_bytes(name, fs::read(entry.path())?, Some(metadata.permissions()))?;
    }
    Ok((files, size))
}
