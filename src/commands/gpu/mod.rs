mod bundle;
mod cuda;
mod layouts;
mod proofs;
mod record;
mod timings;

use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  ptxgen gpu bundle --target sm_90a --out suite
  suite/run
  ptxgen gpu record results.json.gz";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Build a folder that runs on a machine with only the NVIDIA driver
    Bundle(Box<bundle::Args>),
    /// Take the results of a run into the database
    Record(record::Args),
}

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> anyhow::Result<ExitCode> {
    let database = &ptxgen.database();
    match args.command {
        Command::Bundle(args) => bundle::run(&args, database),
        Command::Record(args) => record::run(&args, database),
    }
    .map(|()| ExitCode::SUCCESS)
}
