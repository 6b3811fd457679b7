//! `ptxgen emit`: runs generators, and writes or checks their files.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use ptxgen::builtin;
use ptxgen::database::Database;
use ptxgen::filters::Filters;
use ptxgen::words::{counted, printable};
use ptxgen_codegen::export::{self, SourceFile};
use ptxgen_codegen::output::{self, Difference, Files, OutputError, State};
use ptxgen_codegen::templates::{SUFFIX, Templates};
use ptxgen_codegen::{coverage, cuda, fixtures, rust, site};
use ptxgen_isa_model::{Disposition, Isa};
use ptxgen_isa_store::store::{CandidateKind, Selection};
use walkdir::{DirEntry, WalkDir};

use crate::output::{progress, stdout};

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to generate
    output: Output,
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
enum Output {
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
    let database = &ptxgen.database();
    ensure!(
        !args.all || matches!(args.output, Output::Fixtures | Output::All),
        "--all is only for `emit fixtures`"
    );
    ensure!(
        args.templates.is_none() || args.output == Output::Custom,
        "--templates is only for `emit custom`"
    );
    let default = if args.output == Output::Custom {
        "generated/custom"
    } else {
        "generated"
    };
    let folder = args.out.as_deref().unwrap_or(Path::new(default));
    let user_templates = args
        .templates
        .as_deref()
        .map(|templates| {
            anyhow::Ok((
                read_templates(templates, folder)?,
                source_name(templates, folder)?,
            ))
        })
        .transpose()?;

    let isa = database.load(&args.filters.filters())?;
    ensure!(
        !isa.forms.is_empty() || !isa.registers.is_empty(),
        "no form matches the filters, so nothing was written; try them with `ptxgen query`"
    );
    let outputs = match user_templates {
        Some((templates, source)) => vec![export::render_folder(
            &isa,
            &templates,
            Files::from_source("custom", &source),
        )?],
        None => generate(args.output, &args, &isa, database)?,
    };

    if args.check {
        return report_check(folder, &outputs, &output::check(folder, &outputs)?);
    }
    let differences = if args.force {
        output::overwrite(folder, &outputs)
    } else {
        output::write(folder, &outputs)
    };
    let differences = differences.map_err(with_cure)?;
    for files in &outputs {
        let has_changed = |path: &str| {
            differences
                .iter()
                .any(|found| found.output == files.output() && found.path == path)
        };
        let written = files.iter().filter(|(path, _)| has_changed(path)).count();
        let deleted = differences.iter().filter(|found| {
            found.output == files.output() && !files.contains(&found.path) && !found.is_ledger()
        });
        let (name, places, count) = (
            files.output(),
            places(folder, files),
            counted(files.iter().len(), "file"),
        );
        progress(&format!(
            "{name}: {count} for PTX ISA {} in {places} ({written} written, {} deleted)",
            isa.manual.version,
            deleted.count()
        ));
    }
    Ok(ExitCode::SUCCESS)
}

fn generate(output: Output, args: &Args, isa: &Isa, database: &Database) -> Result<Vec<Files>> {
    let templates = || Templates::new(builtin::template_files());
    let filtered = !args.filters.filters().is_empty();
    let files = match output {
        Output::All => {
            let each = [Output::Rust, Output::Coverage, Output::Fixtures]
                .map(|part| generate(part, args, isa, database));
            return each.into_iter().flatten_ok().collect();
        }
        Output::Rust => {
            // `ptx!` takes every form, whichever get named functions.
            let whole = filtered
                .then(|| database.load(&Filters::default()))
                .transpose()?;
            let (isa, selection) = (whole.as_ref().unwrap_or(isa), filtered.then_some(isa));
            rust::generate(isa, selection, &builtin::vocabulary()?, &templates()?)?
        }
        Output::Coverage => coverage::generate(isa, filtered, &builtin::curated()?, &templates()?)?,
        Output::Fixtures => {
            let selection = args
                .filters
                .filters()
                .selection(&isa.manual, &database.notices)?;
            let options = fixtures::Options {
                all: args.all,
                target: selection.target.or(selection.needs),
            };
            fixtures::generate(isa, options, &templates()?)?
        }
        Output::Cuda => {
            let last = if args.filters.filters().names_forms() {
                Disposition::Generic
            } else {
                Disposition::Strict
            };
            let mut wrapped = isa.clone();
            wrapped.forms.retain(|form| form.disposition <= last);
            // As in the Rust crate, the filters leave the special registers alone.
            wrapped.registers = database
                .select(|_| {
                    Ok(Selection {
                        kinds: vec![CandidateKind::SpecialRegister],
                        ..Selection::default()
                    })
                })?
                .registers;
            ensure!(
                !wrapped.forms.is_empty() || !isa.registers.is_empty(),
                "none of these forms can have a function; a generic one needs --disposition generic"
            );
            cuda::generate(&wrapped, &builtin::template_files())?
        }
        Output::Json => export::json(isa)?,
        Output::Site => site::generate(isa, &builtin::vocabulary()?, &templates()?)?,
        Output::Custom => bail!("`emit custom` needs --templates DIR"),
    };
    Ok(vec![files])
}

/// Adds to a refusal what the user can do about it.
fn with_cure(error: OutputError) -> anyhow::Error {
    let OutputError::InTheWay(paths) = &error else {
        return error.into();
    };
    let has = |wanted| paths.iter().any(|&(_, state)| state == wanted);
    let cure = if has(State::Obstacle) {
        "Move these away, or choose another folder with --out"
    } else if has(State::PerhapsEdited) {
        "The ptxgen that wrote a file which is \"changed or edited\" left no record of its contents. \
         Move away any that you have edited, and then replace the rest with --force"
    } else {
        "Move these away, choose another folder with --out, or discard them with --force"
    };
    anyhow!("{error}\n{cure}")
}

fn report_check(folder: &Path, outputs: &[Files], differences: &[Difference]) -> Result<ExitCode> {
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
        let count = outputs.iter().map(|files| files.iter().len()).sum();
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

/// The folders that an output's files are in.
fn places(folder: &Path, files: &Files) -> String {
    let tops: Option<Vec<&str>> = files
        .iter()
        .map(|(path, _)| Some(path.split_once('/')?.0))
        .collect();
    match tops {
        Some(tops) if !tops.is_empty() => tops
            .iter()
            .dedup()
            .map(|top| folder.join(top).display().to_string())
            .join(", "),
        _ => folder.display().to_string(),
    }
}

/// What tells one folder of templates from another: the way to it from `out`, which stays when a project moves.
fn source_name(templates: &Path, out: &Path) -> Result<String> {
    let (templates, out) = (std::path::absolute(templates)?, std::path::absolute(out)?);
    let shared = templates
        .components()
        .zip(out.components())
        .take_while(|(one, other)| one == other)
        .count();
    Ok(templates
        .iter()
        .skip(shared)
        .map(|part| part.to_string_lossy())
        .join("/"))
}

/// The files under a user's folder. Hidden ones and `out` are passed over.
fn read_templates(folder: &Path, out: &Path) -> Result<Vec<SourceFile>> {
    let context = |path: &Path| format!("cannot read the templates at {}", path.display());
    let (root, out) = (
        folder.canonicalize().with_context(|| context(folder))?,
        out.canonicalize().ok(),
    );
    ensure!(
        Some(&root) != out.as_ref(),
        "--out is the folder of the templates; choose another"
    );
    let is_wanted = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        !is_hidden && Some(entry.path()) != out.as_deref()
    };
    let mut files = Vec::new();
    let entries = WalkDir::new(&root)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    for entry in entries.filter_entry(is_wanted) {
        let entry = entry.with_context(|| context(folder))?;
        if entry.file_type().is_dir() {
            continue;
        }
        let path = entry.path();
        ensure!(
            path.is_file(),
            "{} is neither a file nor a real folder",
            path.display()
        );
        let bytes = std::fs::read(path).with_context(|| context(path))?;
        let permissions = Some(
            path.metadata()
                .with_context(|| context(path))?
                .permissions(),
        );
        let parts = path.strip_prefix(&root)?.iter();
        let name = parts.map(|part| part.to_string_lossy()).join("/");
        files.push(SourceFile {
            path: name,
            bytes,
            permissions,
        });
    }
    ensure!(
        files.iter().any(|file| file.path.ends_with(SUFFIX)),
        "{} has no template; the name of one ends in {SUFFIX}, as in wrappers.h{SUFFIX}",
        folder.display()
    );
    Ok(files)
}
