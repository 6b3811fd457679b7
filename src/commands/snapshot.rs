use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use ptxgen::snapshot::SnapshotRequest;

use crate::output;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder to write; in ptxgen's own source it is data/snapshot
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// What to record of the origin of the database's newest page, in place of its file name or address
    #[arg(long, value_name = "TEXT")]
    origin: Option<String>,
}

const EXAMPLES: &str = "\
It writes the built-in versions and the database's, which share their results; with --isa, that version alone.

Examples:
  ptxgen snapshot --db verified.db --out data/snapshot";

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let out = args.out.display();
    let request = SnapshotRequest {
        out: args.out.clone(),
        origin: args.origin,
    };
    let versions = ptxgen.snapshot(request)?.value.versions.iter().join(", ");
    output::print_line(&format!("Wrote PTX ISA {versions} to {out}."))?;
    Ok(ExitCode::SUCCESS)
}
