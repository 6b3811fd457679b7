mod diagnostic;
mod floors;
mod module;
mod policy;
mod report;
mod sarif;
mod sources;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use ptxgen_analysis::check::Code;
use ptxgen_analysis::reader::{Item, Reader};
use ptxgen_analysis::source::{Define, File, Language};
use ptxgen_isa_db::{Manual, Target, Version};
use rayon::prelude::*;

use crate::database::Database;
use crate::files::{self, Entry, LANGUAGES};
use crate::filters::{cuda_release, known_version};
use crate::output::{self, printable};
use policy::Policy;
use report::{Report, Totals};

const EXAMPLES: &str = "\
The exit status is 1 if there is an error. The comment `// ptxgen: allow(CODE)` silences one statement.

Examples:
  ptxgen check kernel.ptx
  ptxgen check *.ptx --target sm_100a --ptx 8.7 --format json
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
    /// A target to check for; give it again for more [default: a module's own]
    #[arg(long, value_delimiter = ',')]
    target: Vec<String>,
    /// The .version to check for [default: a module's own, or with --target at least that target's
    /// first; for sources the newest]
    #[arg(long, value_name = "VERSION")]
    ptx: Option<Version>,
    /// The CUDA release to check for, in place of --ptx
    #[arg(long, value_name = "VERSION", value_parser = cuda_release, conflicts_with = "ptx")]
    cuda: Option<Version>,
    #[command(flatten)]
    macros: files::Macros,
    /// Leave out the diagnostics with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = policy::code_parser())]
    allow: Vec<Code>,
    /// Make errors of the warnings and notes with this code
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = policy::code_parser(), hide_possible_values = true)]
    deny: Vec<Code>,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// What the files are checked for.
struct Question<'a> {
    database: &'a Database,
    manual: Manual,
    targets: Vec<Target>,
    version: Option<Version>,
    cuda: Option<Version>,
    defines: Vec<Define>,
    policy: Policy,
    format: Format,
}

/// How a file is to be checked.
enum Input {
    /// With its text, if that had to be read to tell. Otherwise it is read in its turn, since modules
    /// are large and do not bear on each other.
    Module(Option<String>),
    /// With the other sources.
    Source,
    Unreadable(anyhow::Error),
}

impl<'a> Question<'a> {
    fn new(args: &Args, database: &'a Database) -> Result<Self> {
        let manual = database.manual()?;
        let targets: Vec<Target> = args
            .target
            .iter()
            .map(|text| manual.targets.resolve(text))
            .try_collect()?;
        if let Some(version) = args.ptx {
            known_version(version, &manual)?;
        }
        let of_cuda = |cuda| {
            manual
                .version_of_cuda(cuda)
                .with_context(|| format!("there is no CUDA {cuda}"))
        };

        Ok(Self {
            database,
            targets: targets.into_iter().unique().collect(),
            version: args.ptx.or(args.cuda.map(of_cuda).transpose()?),
            cuda: args.cuda,
            defines: args.macros.defines(),
            policy: Policy::new(&args.allow, &args.deny)?,
            format: args.format,
            manual,
        })
    }
}

/// With the file, if it is a source.
fn input(entry: &Entry) -> (Input, Option<File>) {
    let Some(language) = Language::of(&entry.path).filter(|&it| it != Language::Ptx) else {
        return (Input::Module(None), None);
    };
    let text = match entry.read() {
        Ok(text) => text,
        Err(error) => return (Input::Unreadable(error), None),
    };
    let starts_as_module = matches!(Reader::new(&text).next_item(), Some(Item::Directive([first, ..])) if first.text == ".version");
    // Headers of C++ often have no extension, and so does standard input.
    let looks_like_c = ["#include", "#if", "#pragma", "asm"]
        .iter()
        .any(|word| text.contains(word));
    let is_unlikely = entry.is_named && entry.path.extension().is_none() && !looks_like_c;
    if starts_as_module || is_unlikely {
        return (Input::Module(Some(text)), None);
    }
    let path = entry.path.clone();
    (
        Input::Source,
        Some(File {
            path,
            language,
            text,
        }),
    )
}

pub fn run(args: Args, database: &Database) -> Result<ExitCode> {
    let question = Question::new(&args, database)?;
    let entries = files::find(&args.paths);
    ensure!(
        !entries.is_empty(),
        "found no file of {LANGUAGES}; name the project's sources"
    );

    let (inputs, sources): (Vec<_>, Vec<_>) = entries.par_iter().map(input).unzip();
    let sources = sources.into_iter().flatten().collect_vec();
    let mut source_reports = sources::check(&sources, &question)?.into_iter();

    let (mut totals, mut log) = (Totals::default(), sarif::Log::default());
    for (entry, input) in entries.iter().zip(inputs) {
        let checked = match input {
            Input::Source => source_reports.next().context("it has no report"),
            Input::Module(text) => {
                let text = text.map_or_else(|| entry.read(), Ok);
                text.and_then(|text| module::check(entry, &text, &question))
            }
            Input::Unreadable(error) if entry.is_named => Err(error),
            Input::Unreadable(error) => {
                entry.pass_over(&error);
                continue;
            }
        };
        let report = checked.unwrap_or_else(|error| {
            output::error(&format!(
                "cannot check {}: {error:#}",
                printable(&entry.name())
            ));
            Report::failure(entry.name(), format!("{error:#}"))
        });
        totals.add(&report);
        match args.format {
            Format::Text => print(&report.text())?,
            Format::Json => print(&format!("{}\n", report.json()))?,
            Format::Sarif => log.add(&report),
        }
    }
    match args.format {
        Format::Text => print(&totals.text())?,
        Format::Json => {}
        Format::Sarif => print(&format!("{}\n", log.json()))?,
    }
    Ok(if totals.has_errors() {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

/// The exit status is the answer, whoever listens.
fn print(text: &str) -> io::Result<()> {
    let mut out = output::stdout();
    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
