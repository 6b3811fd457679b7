mod report;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ptxgen::builtin;
use ptxgen_analysis::check::{Checker, Code, Finding, Severity, limits};
use ptxgen_analysis::reader::{self, Lines, Module, NotPtx};
use ptxgen_isa_db::{Manual, Target, Version};

use crate::database::Database;
use crate::output::{self, TextOrJson, printable};
use report::Report;

const EXAMPLES: &str = "\
The exit status is 1 if there is an error.

Examples:
  ptxgen check kernel.ptx
  ptxgen check *.ptx --target sm_100a --ptx 8.7 --format json";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// PTX modules; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The target to give diagnostics for [default: the file's own]
    #[arg(long)]
    target: Option<String>,
    /// The .version to give them for [default: the file's own, or with --target at least that
    /// target's first]
    #[arg(long, value_name = "VERSION")]
    ptx: Option<Version>,
    /// How to print the answer; json is one object a file
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

pub fn run(args: Args, database: &Database) -> Result<ExitCode> {
    let manual = database.manual()?;
    let target = args
        .target
        .as_deref()
        .map(|text| manual.targets.resolve(text))
        .transpose()?;
    if let Some(version) = args.ptx {
        crate::filters::known_version(version, &manual)?;
    }
    let (mut out, mut passed) = (output::stdout(), true);
    for path in &args.files {
        let name = printable(&path.to_string_lossy());
        let (text, is_clean) = check(path, target, &args, database).unwrap_or_else(|error| {
            output::error(&format!("cannot check {name}: {error:#}"));
            (
                report::failure(path, &format!("{error:#}"), args.format),
                false,
            )
        });
        passed &= is_clean;
        // The exit status is the answer, whoever listens.
        match write!(out, "{text}").and_then(|()| out.flush()) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                return Err(error.into());
            }
            _ => {}
        }
    }
    Ok(if passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// The report, and whether it is free of errors.
fn check(
    path: &Path,
    asked: Option<Target>,
    args: &Args,
    database: &Database,
) -> Result<(String, bool)> {
    let bytes = read(path)?;
    let text = reader::decode(&bytes)?;
    let module = Module::read(&text)?;
    let (isa, vocabulary) = (
        database.lookup(&module.spellings())?,
        builtin::vocabulary()?,
    );
    let checker = Checker::new(&isa, &vocabulary, || builtin::curated().ok());
    let needs = checker.needs(&module);

    let mut findings = needs.findings.clone();
    let target = asked.or_else(|| declared_target(&module, &isa.manual, &mut findings));
    let declared_version = declared_version(&module, &isa.manual, &mut findings);
    // Whoever asks about another target would raise the version to one that has it.
    let least = asked
        .and_then(|target| isa.manual.targets.get(target))
        .map(|info| info.since);
    let version = args
        .ptx
        .or(declared_version.map(|declared| least.map_or(declared, |least| least.max(declared))));
    let header = module.target.map_or(0, |token| token.offset);
    if let Some(target) = target {
        findings.extend(checker.findings(&needs, target, version, header));
    }

    let is_clean = findings
        .iter()
        .all(|finding| finding.severity != Severity::Error);
    let limits = limits(&needs, &isa.manual);
    let report = Report {
        path,
        lines: Lines::new(&text),
        manual: &isa.manual,
        target,
        version,
        limits,
        findings,
    };
    Ok((
        if args.format == TextOrJson::Json {
            report.json()
        } else {
            report.text()
        },
        is_clean,
    ))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let (mut bytes, limit) = (Vec::new(), reader::MAX_BYTES as u64);
    if path == Path::new("-") {
        std::io::stdin().take(limit + 1).read_to_end(&mut bytes)?;
        return Ok(bytes);
    }
    let file = std::fs::File::open(path).context("cannot open it")?;
    let size = file.metadata()?.len();
    ensure!(size <= limit, NotPtx::TooLarge);
    bytes.reserve(size as usize + 1);
    file.take(limit + 1)
        .read_to_end(&mut bytes)
        .context("cannot read it")?;
    Ok(bytes)
}

fn declared_target(
    module: &Module<'_>,
    manual: &Manual,
    findings: &mut Vec<Finding>,
) -> Option<Target> {
    let (code, message, offset) = match module
        .target
        .map(|token| (manual.targets.resolve(token.text), token.offset))
    {
        Some((Ok(target), _)) => return Some(target),
        Some((Err(error), offset)) => (
            Code::Unavailable,
            format!("{error}; name one with --target"),
            offset,
        ),
        None => (
            Code::Syntax,
            "the module has no `.target`; name one with --target".to_owned(),
            0,
        ),
    };
    findings.push(Finding::new(code, None, message, &[offset]));
    None
}

fn declared_version(
    module: &Module<'_>,
    manual: &Manual,
    findings: &mut Vec<Finding>,
) -> Option<Version> {
    let offset = module.version.map_or(0, |token| token.offset);
    let version = module
        .version
        .and_then(|token| token.text.parse::<Version>().ok());
    let finding = match version {
        None => Some((
            Code::Syntax,
            "the module must start with a version, such as `.version 8.7`".to_owned(),
        )),
        Some(declared) if declared > manual.version => Some((
            Code::Unknown,
            format!(
                "PTX {declared} is newer than this data; `ptxgen scrape --isa {declared}` reads it"
            ),
        )),
        Some(_) => None,
    };
    findings.extend(finding.map(|(code, message)| Finding::new(code, None, message, &[offset])));
    version
}
