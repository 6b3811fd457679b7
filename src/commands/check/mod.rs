mod diagnostic;
mod floors;
mod modules;
mod policy;
mod report;
mod sarif;
mod sources;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use itertools::Itertools;
use modules::ModuleFile;
use policy::Policy;
use ptxgen::database::Database;
use ptxgen::filters::{known_release, known_version};
use ptxgen::words::printable;
use ptxgen::{builtin, target_names};
use ptxgen_check::check::{Checker, Code, Request};
use ptxgen_check::reader::{Item, Reader};
use ptxgen_check::source::{Define, File, Language, text_of};
use ptxgen_isa_model::{Isa, Manual, Version, Vocabulary, cuda};
use rayon::prelude::*;
use report::{Report, Totals};

use crate::files::{self, Entry, LANGUAGES};
use crate::output;

/// About how much text is held at once.
const BATCH_BYTES: u64 = 64 << 20;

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
    vocabulary: Vocabulary,
    request: Request,
    defines: Vec<Define>,
    policy: Policy,
    format: Format,
}

/// How a file is to be checked.
enum Input {
    Module,
    Source,
    Unreadable(anyhow::Error),
}

impl<'a> Question<'a> {
    fn new(args: &Args, database: &'a Database) -> Result<Self> {
        let manual = database.manual()?;
        if let Some(version) = args.ptx {
            known_version(version, &manual)?;
        }
        let mut request = Request {
            targets: Vec::new(),
            ptx: args.ptx,
            cuda: args
                .cuda
                .map(|it| known_release(it, &manual, &database.notices))
                .transpose()?,
            retarget: args.retarget,
        };
        // Only a toolkit limits a GPU's target. The GPU itself loads modules of any older version.
        let version = request.cuda.map(|cuda| cuda.ptx);
        for text in &args.target {
            let target =
                target_names::destination(text, &manual, version, &database.notices)?.target;
            if !request.targets.contains(&target) {
                request.targets.push(target);
            }
        }

        Ok(Self {
            database,
            request,
            defines: args.macros.defines(),
            policy: Policy::new(&args.allow, &args.deny)?,
            format: args.format,
            manual,
            vocabulary: builtin::vocabulary()?,
        })
    }

    /// The forms that it takes to check some spellings.
    fn lookup<'s>(&self, spellings: impl Iterator<Item = &'s str>) -> Result<Isa> {
        self.database
            .lookup_with_neighbours(&spellings.unique().collect_vec(), &self.vocabulary)
    }

    fn checker<'c>(&'c self, isa: &'c Isa) -> Checker<'c> {
        Checker::new(isa, &self.vocabulary, || builtin::curated().ok())
    }
}

enum Contents {
    Module(ModuleFile),
    Source(File),
}

/// A named file of no known kind is taken for a module.
fn read(entry: &Entry) -> Result<Contents> {
    let bytes = entry.bytes()?;
    let decoded = text_of(&bytes)?;
    let text = decoded.text.into_owned();
    let starts_as_module = matches!(Reader::new(&text).next_item(), Some(Item::Directive([first, ..])) if first.text == ".version");
    // Headers of C++ often have no extension, and neither has standard input.
    let looks_like_c = || {
        ["#include", "#if", "#pragma", "asm"]
            .iter()
            .any(|word| text.contains(word))
    };
    let is_module =
        starts_as_module || (entry.is_named && entry.path.extension().is_none() && !looks_like_c());
    let language = Language::of(&entry.path)
        .filter(|_| !is_module)
        .unwrap_or(Language::Ptx);
    if language == Language::Ptx {
        return Ok(Contents::Module(ModuleFile {
            name: entry.name(),
            text,
            has_byte_order_mark: decoded.has_byte_order_mark,
        }));
    }
    Ok(Contents::Source(File {
        path: entry.path.clone(),
        language,
        text,
    }))
}

/// Files are checked many at a time, which is far quicker than one by one.
fn batches(entries: &[Entry]) -> impl Iterator<Item = &[Entry]> {
    let mut bytes = 0;
    entries.split_inclusive(move |entry| {
        bytes += entry.path.metadata().map_or(0, |it| it.len());
        let is_full = bytes >= BATCH_BYTES;
        if is_full {
            bytes = 0;
        }
        is_full
    })
}

fn check(entries: &[Entry], question: &Question<'_>) -> Result<Vec<Report>> {
    let (mut inputs, mut modules, mut sources) = (Vec::new(), Vec::new(), Vec::new());
    for file in entries.par_iter().map(read).collect::<Vec<_>>() {
        match file {
            Ok(Contents::Module(file)) => {
                inputs.push(Input::Module);
                modules.push(file);
            }
            Ok(Contents::Source(file)) => {
                inputs.push(Input::Source);
                sources.push(file);
            }
            Err(error) => inputs.push(Input::Unreadable(error)),
        }
    }
    let mut of_modules = modules::check(&modules, question)?.into_iter();
    let mut of_sources = sources::check(&sources, question)?.into_iter();
    let report = |(entry, input): (&Entry, Input)| {
        let checked = match input {
            Input::Module => of_modules.next()?.map_err(anyhow::Error::from),
            Input::Source => Ok(of_sources.next()?),
            Input::Unreadable(error) if entry.is_named => Err(error),
            Input::Unreadable(error) => {
                entry.pass_over(&error);
                return None;
            }
        };
        Some(checked.unwrap_or_else(|error| {
            output::error(&format!(
                "cannot check {}: {error:#}",
                printable(&entry.name())
            ));
            Report::failure(entry.name(), format!("{error:#}"))
        }))
    };
    Ok(entries.iter().zip(inputs).filter_map(report).collect())
}

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let database = &ptxgen.database();
    let question = Question::new(&args, database)?;
    let entries = files::find(&args.paths);
    ensure!(
        !entries.is_empty(),
        "found no file of {LANGUAGES}; name the project's sources"
    );

    let (mut totals, mut log) = (Totals::default(), sarif::Log::default());
    for batch in batches(&entries) {
        for report in check(batch, &question)? {
            totals.add(&report);
            match args.format {
                Format::Text => print(&report.text())?,
                Format::Json => print(&format!("{}\n", report.json()))?,
                Format::Sarif => log.add(&report),
            }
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

fn print(text: &str) -> io::Result<()> {
    let mut out = output::stdout();
    write!(out, "{text}")?;
    out.flush()
}
