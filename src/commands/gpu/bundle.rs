//! Builds a bundle: a folder of cubins, a list of cases and the program that runs them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, bail, ensure};
use ptxgen::builtin;
use ptxgen::database::Database;
use ptxgen::filters::Filters;
use ptxgen::words::counted;
use ptxgen_codegen::output::{Files, OutputError, has_ledger, is_empty, overwrite, write};
use ptxgen_gpu::bundle::{self, Suite};
use ptxgen_isa_model::{Disposition, Flavor, Form, Target};
use ptxgen_measure::lower::Lowerer;
use ptxgen_measure::timing::timed_forms;
use ptxgen_ptxas::Ptxas;

use super::proofs::{self, Caller};
use super::{layouts, timings};
use crate::output;

const DEFAULT_TARGET: Target = Target::new(90, Flavor::Arch);
/// The name of a bundle's list of its files.
const OUTPUT: &str = "bundle";
pub const CUBIN: &str = ".cubin.gz";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder to write, which must be new, empty or an earlier bundle
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Take at most so many forms of each instruction, evenly spread
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// The ptxas to compile with [default: on PATH, under CUDA_HOME or where pip put it]
    #[arg(long, value_name = "PATH")]
    ptxas: Option<PathBuf>,
    /// Build microbenchmarks of latency and throughput, in place of the checks of results
    #[arg(long)]
    timings: bool,
    /// Call the forms through the headers of `emit cuda`, with the nvcc beside ptxas
    #[arg(long, conflicts_with = "timings")]
    cpp: bool,
    /// The nvdisasm for --timings [default: beside ptxas, or found like it]
    #[arg(long, value_name = "PATH", requires = "timings")]
    nvdisasm: Option<PathBuf>,
    #[command(flatten)]
    filters: crate::filters::FilterFlags,
}

const EXAMPLES: &str = "\
--target is the GPU's own; the default is sm_90a. The checks need sm_90 or later, and with no other filter
they also compare ordinary Rust on the GPU and the CPU.

Examples:
  ptxgen gpu bundle --out suite
  ptxgen gpu bundle --timings --target sm_89 --out timings
  ptxgen gpu bundle --target sm_120a --opcode mma,cvt --out suite";

pub fn run(args: &Args, database: &Database) -> Result<()> {
    let runner =
        env::current_exe()?.with_file_name(format!("ptxgen-gpu{}", env::consts::EXE_SUFFIX));
    ensure!(
        runner.is_file(),
        "there is no {}; `cargo install` and `cargo build` put it there",
        runner.display()
    );
    let has_ledger = has_ledger(&args.out, OUTPUT);
    let is_from_first_release = !has_ledger && has_suite(&args.out);
    ensure!(
        has_ledger || is_from_first_release || is_empty(&args.out, &[])?,
        "{} is in use; choose another --out",
        args.out.display()
    );
    let (whole, chosen) = (
        database.load(&Filters::default())?,
        database.load(&args.filters.filters())?,
    );
    let target = args
        .filters
        .filters()
        .selection(&whole.manual, &database.notices)?
        .target
        .unwrap_or(DEFAULT_TARGET);
    ensure!(
        args.timings || target.number >= DEFAULT_TARGET.number,
        "the suite runs its cases in clusters, so it needs sm_90 or later"
    );
    let ptxas = Ptxas::find(args.ptxas.as_deref())?;
    let version = ptxas.newest_version(&whole.manual)?;
    let is_usable = |form: &&Form| {
        form.disposition <= Disposition::Generic && form.floors.allows(target, version)
    };
    let staged = ptxgen_files::Folder::new()?;
    let cases = if args.timings {
        let lowerer = Lowerer::new(&ptxas, args.nvdisasm.as_deref(), &whole.manual)?;
        let forms = timed_forms(&chosen, target, &builtin::vocabulary()?)
            .into_iter()
            .filter(is_usable);
        let cases = timings::build(
            &database.notices,
            &sample(forms.collect(), args.sample),
            target,
            &lowerer,
            staged.path(),
        )?;
        ensure!(
            cases.iter().any(|case| case.skip.is_none()),
            "none of these forms can be timed on {target}; `ptxgen show` says why"
        );
        cases
    } else {
        let forms = chosen
            .forms
            .iter()
            .chain(&chosen.registers)
            .filter(is_usable);
        let caller = match (args.cpp, args.filters.filters().selects_only_a_target()) {
            (true, _) => Caller::Cuda,
            (false, true) => Caller::AllOfRust,
            (false, false) => Caller::Rust,
        };
        let tiles = serde_json::to_vec(&layouts::tiles()?)?;
        bundle::write_compressed(&staged.path().join(bundle::TILES), &tiles)?;
        proofs::build(
            &database.notices,
            sample(forms.collect(), args.sample),
            &whole,
            target,
            &ptxas,
            caller,
            staged.path(),
        )?
    };
    let suite = Suite {
        isa: whole.manual.version.to_string(),
        target: target.to_string(),
        cases,
    };
    bundle::write_compressed(
        &staged.path().join(bundle::SUITE),
        &serde_json::to_vec(&suite)?,
    )?;
    fs::copy(runner, staged.path().join("run"))?;
    let (files, bytes) = read_files(staged.path())?;
    // A bundle of release 0.1.0 has no record of its files.
    let publish = if is_from_first_release {
        overwrite
    } else {
        write
    };
    match publish(&args.out, &[files]) {
        Err(error @ OutputError::InTheWay(_)) => {
            bail!("{error}\nMove these away, or choose another --out")
        }
        result => result?,
    };
    let cases = suite.cases.iter().filter(|case| !case.planted).count();
    let (cases, out) = (counted(cases, "case"), args.out.display());
    Ok(output::print_line(&format!(
        "Wrote {out}: {cases} for {target}, {:.1} MB. On the GPU, start {out}/run.",
        bytes as f64 / 1e6
    ))?)
}

fn sample(forms: Vec<&Form>, most: Option<u32>) -> Vec<&Form> {
    let Some(most) = most else { return forms };
    let sections = forms.chunk_by(|a, b| a.rule.section == b.rule.section);
    sections
        .flat_map(|forms| {
            forms
                .iter()
                .copied()
                .step_by(forms.len().div_ceil(most as usize))
        })
        .collect()
}

fn has_suite(folder: &Path) -> bool {
    bundle::read_compressed(&folder.join(bundle::SUITE))
        .is_ok_and(|json| serde_json::from_slice::<Suite>(&json).is_ok())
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
