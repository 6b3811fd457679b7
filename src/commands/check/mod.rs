mod explain;
mod files;
mod floors;
mod libraries;
mod sarif;
mod text;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use ptxgen::check::{BaselineUse, CheckRequest, CheckResult, ConfigChoice};
use ptxgen_binaries::Driver;
use ptxgen_check::check::Code;
use ptxgen_isa_model::gpus::GPUS;
use ptxgen_isa_model::{Target, Version, cuda};
use ptxgen_sources::Language;

use crate::codes::code_parser;
use crate::{inputs, output};

const EXAMPLES: &str = "\
The exit status is 1 if there is an error. The comment `// ptxgen: allow(CODE)` silences one statement.
A ptxgen.toml, or [tool.ptxgen] in pyproject.toml, holds a project's settings. Flags win over it.

Examples:
  ptxgen check kernel.ptx
  ptxgen check *.ptx --target H100 --cuda 12.8
  ptxgen check *.ptx --retarget --target sm_100a --ptx 8.7 --format json
  ptxgen check include/ src/ --target sm_90a --target sm_120 --cuda 12.8 -D FAST
  ptxgen check . --target sm_90a --deny clobber --format sarif
  ptxgen check dist/*.whl --target A100,B200 --driver 570
  ptxgen check -p build --exclude third_party --list-files
  ptxgen check . --write-baseline known.json
  ptxgen check . --baseline known.json
  ptxgen check --explain clobber";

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
    /// PTX modules; C, C++, CUDA, Rust, Python, Julia or Mojo sources; notebooks; cubins, fat binaries,
    /// objects, libraries, programs or wheels; or folders. - is standard input
    /// [default: the project, with a configuration or -p]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The targets or GPUs to check for, such as H100, "8.0;9.0+PTX" or native [default: a module's own]
    #[arg(long, value_delimiter = ',')]
    target: Vec<String>,
    /// The newest .version that a module may have, and the one that sources are checked at [default: the newest]
    #[arg(long, value_name = "VERSION")]
    ptx: Option<Version>,
    /// The CUDA release to check for, in place of --ptx
    #[arg(long, value_name = "RELEASE", value_parser = cuda::parse_release, conflicts_with = "ptx")]
    cuda: Option<Version>,
    /// The driver that must load the binaries and modules, such as 580 or 580.65.06
    /// [default: the newest, or the installed one with --target native]
    #[arg(long, value_name = "VERSION")]
    driver: Option<Driver>,
    /// Write the PTX that the binaries hold into this folder
    #[arg(long, value_name = "DIR")]
    extract: Option<PathBuf>,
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
    /// Print a module's least .version on each target as a table, with the lines that set it
    #[arg(long)]
    floors: bool,
    /// Print why a code is reported, with an example and its fix, and check nothing
    #[arg(long, value_name = "CODE", value_parser = code_parser(), hide_possible_values = true)]
    explain: Option<Code>,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// List each file that was read, and each that was skipped with the reason
    #[arg(long, help_heading = "Files")]
    list_files: bool,
    /// Skip the paths that match this pattern, which is written as in .gitignore
    #[arg(long, value_name = "GLOB", help_heading = "Files")]
    exclude: Vec<String>,
    /// The language of standard input and of named files of no known extension, such as cuda or python
    #[arg(long, help_heading = "Files")]
    language: Option<Language>,
    /// Read this configuration, in place of the nearest ptxgen.toml or pyproject.toml
    #[arg(long, value_name = "FILE", help_heading = "Project")]
    config: Option<PathBuf>,
    /// Read no configuration
    #[arg(
        long,
        alias = "isolated",
        conflicts_with = "config",
        help_heading = "Project"
    )]
    no_config: bool,
    /// Take each file's targets, macros and include paths from this compile_commands.json, or the one in this folder
    #[arg(short = 'p', long, value_name = "PATH", help_heading = "Project")]
    compile_commands: Option<PathBuf>,
    /// Report only the diagnostics that this file lacks. --write-baseline or --format json makes the file
    #[arg(long, value_name = "FILE", help_heading = "Project")]
    baseline: Option<PathBuf>,
    /// Record all diagnostics in this file, for --baseline
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "baseline",
        help_heading = "Project"
    )]
    write_baseline: Option<PathBuf>,
}

fn is_target(word: &str) -> bool {
    let is_gpu = || !word.contains(['.', '/']) && word != "-" && !GPUS.named(word).is_empty();
    word.parse::<Target>().is_ok() || is_gpu()
}

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    if let Some(code) = args.explain {
        explain::print(code)?;
        return Ok(ExitCode::SUCCESS);
    }
    let (mut paths, mut targets) = (Vec::new(), args.target);
    for path in args.paths {
        match path.to_str() {
            // In `--target H100 5090`, the second GPU arrives among the paths.
            Some(word) if !targets.is_empty() && !path.exists() && is_target(word) => {
                targets.push(word.to_owned());
            }
            _ => paths.push(path),
        }
    }
    let request = CheckRequest {
        inputs: inputs::of_paths(paths)?,
        targets,
        ptx: args.ptx,
        cuda: args.cuda,
        driver: args.driver,
        extract: args.extract,
        retarget: args.retarget,
        defines: args.macros.defines(),
        allow: args.allow,
        deny: args.deny,
        language: args.language,
        exclude: args.exclude,
        config: match args.config {
            Some(path) => ConfigChoice::File(path),
            None if args.no_config => ConfigChoice::None,
            None => ConfigChoice::Nearest,
        },
        compile_commands: args.compile_commands,
        baseline: match args.write_baseline {
            Some(path) => Some(BaselineUse::Write(path)),
            None => args.baseline.map(BaselineUse::Compare),
        },
    };
    let result = ptxgen.check(&request)?.value;
    match args.format {
        Format::Text => {
            text::print(&result, args.floors)?;
            files::print(&result, args.list_files)?;
        }
        Format::Json => print_json(&result, args.list_files)?,
        Format::Sarif => {
            let mut run = sarif::run();
            files::add_to_run(&mut run, &result, args.list_files);
            sarif::print(run, &result)?;
        }
    }
    Ok(if result.has_errors() {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

fn print_json(result: &CheckResult, lists_files: bool) -> io::Result<()> {
    output::json_lines(&result.files)?;
    if lists_files {
        output::json_lines(result.skipped.iter().map(files::json_of))?;
    }
    Ok(())
}
