//! `ptxgen new`: writes a workspace in which `cargo run` builds a kernel and runs it.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use ptxgen::new::NewRequest;
use ptxgen::words::printable;

use crate::output::progress;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder to write into, which must be new or empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The target to compile the kernels for. The default runs on every GPU from Turing on
    #[arg(long, default_value = "sm_75")]
    target: String,
}

const EXAMPLES: &str = "\
Examples:
  ptxgen new first-kernel
  ptxgen new attention --target sm_90a";

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let request = NewRequest {
        folder: args.folder,
        target: args.target,
        program: env::current_exe().context("cannot find this program's path")?,
    };
    let workspace = ptxgen.new_workspace(&request)?.value;
    progress(&format!(
        "{}: a workspace for {}, with the wrappers of PTX ISA {}\n\
         The kernel is in kernels/src/lib.rs. `cargo run` in that workspace builds it and runs it, \
         and `cargo test` runs it on the CPU.",
        printable(&request.folder.to_string_lossy()),
        workspace.target,
        workspace.isa
    ));
    Ok(ExitCode::SUCCESS)
}
