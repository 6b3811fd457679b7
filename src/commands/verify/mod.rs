mod fixtures;
mod floors;
mod lowering;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use ptxgen_ptxas::Ptxas;

const EXAMPLES: &str = "\
An interrupted run leaves the database as it was, and the same command resumes it.

Examples:
  ptxgen verify
  ptxgen verify --force --opcode cvt --ptxas /usr/local/cuda/bin/ptxas
  ptxgen verify --lowerings --opcode mma
  ptxgen verify --fixtures generated/fixtures";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The ptxas to ask [default: on PATH, under CUDA_HOME or where pip put it]
    #[arg(long, value_name = "PATH")]
    ptxas: Option<PathBuf>,
    /// Also measure what this ptxas, or a newer one, has measured already
    #[arg(long)]
    force: bool,
    /// Measure lowerings, in place of floors: every strict or matrix form, and each operation and
    /// type of the rest
    #[arg(long)]
    lowerings: bool,
    /// The nvdisasm for --lowerings [default: beside ptxas, or found like it]
    #[arg(long, value_name = "PATH", requires = "lowerings")]
    nvdisasm: Option<PathBuf>,
    /// Run a set that `emit fixtures` wrote, and leave the database alone
    #[arg(long, value_name = "DIR", conflicts_with_all = ["lowerings", "force"])]
    fixtures: Option<PathBuf>,
    #[command(flatten)]
    filters: crate::filters::FilterFlags,
}

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let database = &ptxgen.database();
    let ptxas = Ptxas::find(args.ptxas.as_deref())?;
    if let Some(folder) = &args.fixtures {
        ensure!(
            args.filters.filters().is_empty(),
            "--fixtures runs a whole set; give the filters to `emit fixtures`"
        );
        return fixtures::run(
            folder,
            &ptxas,
            &database.manual()?.targets,
            &database.notices,
        );
    }
    let database = database.writable();
    let isa = database.load(&args.filters.filters())?;
    ensure!(
        isa.candidates().next().is_some(),
        "no form matches the filters; try them with `ptxgen query`"
    );
    if args.lowerings {
        lowering::run(&args, &ptxas, &isa, &database)
    } else {
        floors::run(&args, &ptxas, &isa, &database)
    }?;
    Ok(ExitCode::SUCCESS)
}
