mod dispositions;
mod page;
mod sources;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use page::Format;

const EXAMPLES: &str = "\
Examples:
  ptxgen census include/ src/ --target sm_90a
  ptxgen census include/cuda --format rst
  ptxgen census --dispositions coverage.toml --format markdown
  ptxgen census --dispositions amd.toml --llvm-intrinsics intrinsics.json --prefix amdgcn";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files or folders of PTX, C, C++, CUDA, Rust, Python or Julia
    #[arg(
        value_name = "PATH",
        required_unless_present = "dispositions",
        conflicts_with = "dispositions"
    )]
    paths: Vec<PathBuf>,
    /// Count only what this target has, and list what the project lacks of it
    #[arg(long, conflicts_with = "dispositions")]
    target: Option<String>,
    #[command(flatten)]
    macros: crate::files::Macros,
    /// The project's own statement of each operation; exit with 1 if it is incomplete or names no
    /// operation
    #[arg(long, value_name = "FILE.toml")]
    dispositions: Option<PathBuf>,
    /// Take the operations from the output of `llvm-tblgen --dump-json`, in place of PTX's
    #[arg(long, value_name = "FILE.json", requires_all = ["dispositions", "prefix"])]
    llvm_intrinsics: Option<PathBuf>,
    /// Which of LLVM's intrinsics, such as amdgcn or nvvm
    #[arg(long, requires = "llvm_intrinsics")]
    prefix: Option<String>,
    /// How to print the page
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let database = &ptxgen.database();
    match &args.dispositions {
        Some(path) => dispositions::run(path, &args, database),
        None => sources::run(&args, database).map(|()| ExitCode::SUCCESS),
    }
}
