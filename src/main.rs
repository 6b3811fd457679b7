//! The `ptxgen` program.

mod codes;
mod commands;
mod diagnostics;
mod filters;
mod gains;
mod inputs;
mod listing;
mod output;
mod progress;

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use ptxgen::{Options, Ptxgen};
use ptxgen_isa_model::Version;

/// Expanding a manual makes millions of small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The PTX ISA as a database, measured by ptxas, and the Rust wrappers generated from it.
#[derive(Debug, Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    /// The database file [default: PTXGEN_DB, else ptxgen.db if there is one, else the built-in snapshot]
    #[arg(long, global = true, help_heading = "Data", value_name = "PATH")]
    db: Option<PathBuf>,
    /// The ISA version [default: the newest in the database]
    #[arg(long, global = true, help_heading = "Data", value_name = "VERSION")]
    isa: Option<Version>,
    #[command(subcommand)]
    command: commands::Command,
}

const EXAMPLES: &str = "\
Examples:
  ptxgen query --needs sm_107f
  ptxgen show cvt.rn.satfinite.e4m3x2.f32
  ptxgen emit rust";

fn main() -> ExitCode {
    let arguments = commands::with_negative_values_marked(std::env::args_os());
    let Cli { db, isa, command } = Cli::parse_from(arguments);
    let watcher = progress::Watcher::default();
    let ptxgen = Ptxgen::new(Options { db, isa }).watched_by(move |event| watcher.show(event));
    // Freeing what the library keeps for later calls would add a twentieth to a short answer's time.
    let ptxgen = ManuallyDrop::new(ptxgen);
    match command.run(&ptxgen) {
        Ok(status) => status,
        Err(error) => {
            output::error(&format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}
