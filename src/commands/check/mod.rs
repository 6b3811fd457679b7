mod floors;
mod sarif;
mod text;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use ptxgen::check::{CheckRequest, CheckResult};
use ptxgen_check::check::Code;
use ptxgen_isa_model::{Version, cuda};

use crate::{inputs, output};

const EXAMPLES: &str = "\
The exit status is 1 if there is an error. The comment `// ptxgen: allow(CODE)` silences one statement.

Examples:
  ptxgen check kernel.ptx
  ptxgen check *.ptx --target H100 --cuda 12.8
  ptxgen check *.ptx --retarget --target sm_100a --ptx 8.7 --format json
  ptxgen check include/ src/ --target sm_90a --target sm_120 --cuda 12.8 -D FAST
  ptxgen check . --target sm_90a --deny clobber --format sarif";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    #[value(alias = "table", alias = "plain")]
    Text,
    /// One object a file, each on a line
    Json,
    /// One SARIF 2.1.0 log, for code scanning
    Sarif,
}

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// PTX modules; C, C++, CUDA, Rust, Python or Julia sources; or folders. - is a module on standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A target or a GPU to check for; give it again for more [default: a module's own]
    #[arg(long, value_delimiter = ',')]
    target: Vec<String>,
    /// The newest .version that a module may have, and the one that sources are checked at [default: the newest]
    #[arg(long, value_name = "VERSION")]
    ptx: Option<Version>,
    /// The CUDA release to check for, in place of --ptx
    #[arg(long, value_name = "RELEASE", value_parser = cuda::parse_release, conflicts_with = "ptx")]
    cuda: Option<Version>,
    /// Check a module as if --target and the version replaced its own .target and .version
    #[arg(long)]
    retarget: bool,
    #[command(flatten)]
    macros: inputs::Macros,
    /// Leave out the diagnostics with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code_parser())]
    allow: Vec<Code>,
    /// Make errors of the warnings and notes with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code_parser(), hide_possible_values = true)]
    deny: Vec<Code>,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn code_parser() -> impl TypedValueParser<Value = Code> {
    let value = |code: &Code| PossibleValue::new(code.name()).help(code.meaning());
    PossibleValuesParser::new(Code::ALL.iter().map(value)).try_map(|name| name.parse::<Code>())
}

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let request = CheckRequest {
        inputs: inputs::of_paths(args.paths)?,
        targets: args.target,
        ptx: args.ptx,
        cuda: args.cuda,
        retarget: args.retarget,
        defines: args.macros.defines(),
        allow: args.allow,
        deny: args.deny,
    };
    let result = ptxgen.check(&request)?.value;
    match args.format {
        Format::Text => text::print(&result)?,
        Format::Json => print_json(&result)?,
        Format::Sarif => output::print_line(&sarif::log(&result).to_string())?,
    }
    Ok(if result.has_errors() {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

fn print_json(result: &CheckResult) -> io::Result<()> {
    let mut out = output::unstyled();
    for report in &result.files {
        serde_json::to_writer(&mut out, report)?;
        writeln!(out)?;
    }
    out.flush()
}
