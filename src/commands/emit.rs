//! `ptxgen emit`: runs generators, and writes or checks their files.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use ptxgen::emit::{EmitMode, EmitRequest, EmitResult, Output};
use ptxgen::words::{counted, printable};

use crate::output::{progress, stdout};

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to generate
    output: OutputName,
    /// The folder to write into [default: generated; for custom, generated/custom]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write nothing, and exit with 1 if a file is changed, missing or stale
    #[arg(long)]
    check: bool,
    /// Also replace or delete files that you have edited, or that ptxgen did not write
    #[arg(long, conflicts_with = "check")]
    force: bool,
    /// Make fixtures of every form, and not only enough to cover every rule and qualifier
    #[arg(long)]
    all: bool,
    /// The folder of your own Tera templates, for custom
    #[arg(long, value_name = "DIR", required_if_eq("output", "custom"))]
    templates: Option<PathBuf>,
    #[command(flatten)]
    filters: crate::filters::FilterFlags,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum OutputName {
    /// The Rust crates, in ptx/ and beside it
    Rust,
    /// CUDA C++ headers, in cuda/include/: the strict forms, and the generic ones that --disposition or --match asks for
    Cuda,
    /// Markdown tables, in coverage/
    Coverage,
    /// PTX files that must assemble or be refused, in fixtures/
    Fixtures,
    /// rust, coverage and fixtures
    All,
    /// The data, as json/isa.json
    Json,
    /// Your own templates, rendered with that data
    Custom,
    /// An explorer for the browser, in site/
    Site,
}

const EXAMPLES: &str = "\
Examples:
  ptxgen emit rust
  ptxgen emit rust --opcode ld,st --target sm_90a --out vendor
  ptxgen emit cuda --target sm_90a --disposition strict,generic
  ptxgen emit all --check
  ptxgen emit fixtures --all --opcode mma --out tests/ptx
  ptxgen emit custom --templates examples/templates/triton --opcode setp,mov --out kernels
  ptxgen emit site";

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let request = args.into_request()?;
    let result = ptxgen.emit(&request)?.value;
    if request.mode == EmitMode::Check {
        return report_check(&request.folder, &result);
    }
    for output in &result.outputs {
        progress(&format!(
            "{}: {} for PTX ISA {} in {} ({} written, {} deleted)",
            output.name,
            counted(output.files, "file"),
            result.isa,
            output.folders.iter().map(|it| it.display()).join(", "),
            output.written,
            output.deleted
        ));
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn into_request(self) -> Result<EmitRequest> {
        let is_custom = self.output == OutputName::Custom;
        ensure!(
            !self.all || matches!(self.output, OutputName::Fixtures | OutputName::All),
            "--all is only for `emit fixtures`"
        );
        ensure!(
            self.templates.is_none() || is_custom,
            "--templates is only for `emit custom`"
        );
        let fixtures = Output::Fixtures {
            every_form: self.all,
        };
        let outputs = match self.output {
            OutputName::Rust => vec![Output::Rust],
            OutputName::Cuda => vec![Output::Cuda],
            OutputName::Coverage => vec![Output::Coverage],
            OutputName::Fixtures => vec![fixtures],
            OutputName::All => vec![Output::Rust, Output::Coverage, fixtures],
            OutputName::Json => vec![Output::Json],
            OutputName::Custom => {
                let templates = self
                    .templates
                    .context("`emit custom` needs --templates DIR")?;
                vec![Output::Custom { templates }]
            }
            OutputName::Site => vec![Output::Site],
        };
        let default_folder = if is_custom {
            "generated/custom"
        } else {
            "generated"
        };
        let mode = match (self.check, self.force) {
            (true, _) => EmitMode::Check,
            (false, true) => EmitMode::Overwrite,
            (false, false) => EmitMode::Write,
        };
        Ok(EmitRequest {
            outputs,
            folder: self.out.unwrap_or(default_folder.into()),
            mode,
            filters: self.filters.filters(),
        })
    }
}

fn report_check(folder: &Path, result: &EmitResult) -> Result<ExitCode> {
    let differences = &result.differences;
    let mut out = stdout();
    for found in differences {
        let path = folder.join(&found.path);
        writeln!(
            out,
            "{}: {}",
            found.state,
            printable(&path.to_string_lossy())
        )?;
    }
    if differences.is_empty() {
        let count = result.outputs.iter().map(|output| output.files).sum();
        progress(&format!(
            "{} up to date in {}",
            counted(count, "file"),
            folder.display()
        ));
        return Ok(ExitCode::SUCCESS);
    }
    out.flush()?;
    let cure = if differences.iter().any(|found| found.state.is_in_the_way()) {
        "move away any that you have written or edited, and run the same command with --force in place of --check"
    } else {
        "run the same command without --check"
    };
    bail!(
        "{} not up to date; {cure}",
        counted(differences.len(), "file")
    )
}
