//! The `ptxgen` program.

mod commands;
mod database;
mod files;
mod filters;
mod listing;
mod output;
mod progress;

use std::io;
use std::process::ExitCode;

use clap::Parser;

/// Expanding a manual makes millions of small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The PTX ISA as a database, measured by ptxas, and the Rust wrappers generated from it.
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    #[command(flatten)]
    database: database::Database,
    #[command(subcommand)]
    command: commands::Command,
}

const EXAMPLES: &str = "\
Examples:
  ptxgen query --needs sm_107f
  ptxgen show cvt.rn.satfinite.e4m3x2.f32
  ptxgen emit rust";

fn main() -> ExitCode {
    let Cli { database, command } = Cli::parse();
    match command.run(&database) {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::error(&format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
