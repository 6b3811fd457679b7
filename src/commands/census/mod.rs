mod dispositions;
mod page;
mod sources;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use page::Format;
use ptxgen::census::{CensusRequest, DispositionsRequest, LlvmIntrinsics};
use ptxgen::words::printable;

use crate::{inputs, output};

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
    macros: inputs::Macros,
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
    let Some(path) = args.dispositions else {
        let request = CensusRequest {
            inputs: inputs::of_paths(args.paths)?,
            target: args.target,
            defines: args.macros.defines(),
        };
        let coverage = ptxgen.census(&request)?.value;
        sources::page(&coverage).print(args.format, &coverage)?;
        return Ok(ExitCode::SUCCESS);
    };
    let llvm = args.llvm_intrinsics.zip(args.prefix);
    let llvm = llvm.map(|(path, prefix)| LlvmIntrinsics { path, prefix });
    let request = DispositionsRequest { path, llvm };
    let result = ptxgen.dispositions(&request)?.value;
    dispositions::page(&result).print(args.format, &result)?;
    for fault in &result.faults {
        output::error(&printable(&format!("{}: {fault}", request.path.display())));
    }
    Ok(if result.faults.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
