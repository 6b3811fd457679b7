//! The census of a project's sources.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use ptxgen::database::Database;
use ptxgen::filters::Filters;
use ptxgen::words::counted;
use ptxgen::{builtin, target_names};
use ptxgen_check::census::{Coverage, SectionCoverage, Usage, usages};
use ptxgen_check::check::Checker;
use ptxgen_check::source::{Build, File, Language};
use ptxgen_codegen::rust::function_path;
use ptxgen_isa_model::{Form, Isa, SectionKind, Target};
use serde_json::json;

use super::Args;
use super::page::{Page, Table};
use crate::files::{self, LANGUAGES};

/// How many places of one spelling a table shows.
const MOST_PLACES: usize = 3;
const USAGE_COLUMNS: &[&str] = &["spelling", "uses", "places"];

pub fn run(args: &Args, database: &Database) -> Result<()> {
    let files = read_all(&args.paths)?;
    let isa = database.load(&Filters::default())?;
    let target = args
        .target
        .as_deref()
        .map(|text| target_names::resolve(text, &isa.manual, &database.notices))
        .transpose()?;
    let vocabulary = builtin::vocabulary()?;
    let checker = Checker::new(&isa, &vocabulary, || None);
    let build = Build {
        target,
        defines: args.macros.defines(),
        ..Build::default()
    };
    let names = files
        .iter()
        .map(|file| file.path.to_string_lossy().into_owned())
        .collect_vec();
    let functions = LazyCell::new(|| functions(&isa));
    let usages = usages(&files, &names, &build, &checker, &|name| {
        functions.get(name).copied()
    });
    let coverage = Coverage::of(&usages, target, &checker);
    let title = format!(
        "Coverage of PTX ISA {}{}",
        isa.manual.version,
        target
            .map(|target| format!(" on {target}"))
            .unwrap_or_default()
    );
    let mut page = page(title, &coverage, &usages, files.len(), target);
    page.json["isa"] = json!(isa.manual.version);
    Ok(page.print(args.format)?)
}

/// The forms by the names of their functions in the Rust crate.
fn functions(isa: &Isa) -> HashMap<String, &Form> {
    let named = |form| Some((function_path(form)?.rsplit(':').next()?.to_owned(), form));
    isa.forms
        .iter()
        .chain(&isa.registers)
        .filter_map(named)
        .collect()
}

fn read_all(paths: &[PathBuf]) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for entry in files::find(paths) {
        let name = entry.name();
        match entry.read() {
            Ok(text) => {
                let language = Language::of(&entry.path)
                    .with_context(|| format!("{name} is not {LANGUAGES}"))?;
                files.push(File {
                    path: entry.path,
                    language,
                    text,
                });
            }
            Err(error) if entry.is_named => {
                return Err(error.context(format!("cannot read {name}")));
            }
            Err(error) => entry.pass_over(&error),
        }
    }
    ensure!(
        !files.is_empty(),
        "found no file of {LANGUAGES}; name the project's sources"
    );
    Ok(files)
}

/// A spelling, the number of its uses, and the first of their places.
fn usage_row(usage: &Usage<'_>) -> Vec<String> {
    let places = usage
        .places
        .iter()
        .map(|place| format!("{}:{}", place.file, place.line));
    let mut places = places.dedup().take(MOST_PLACES + 1).collect_vec();
    if let Some(one_too_many) = places.get_mut(MOST_PLACES) {
        "…".clone_into(one_too_many);
    }
    vec![
        usage.spelling.clone(),
        usage.places.len().to_string(),
        places.join(", "),
    ]
}

fn page(
    title: String,
    coverage: &Coverage<'_>,
    usages: &[Usage<'_>],
    files: usize,
    target: Option<Target>,
) -> Page {
    let instructions = coverage
        .sections
        .iter()
        .filter(|section| section.kind == SectionKind::Instruction)
        .collect_vec();
    let lacking = coverage
        .sections
        .iter()
        .filter(|section| section.used.is_empty())
        .collect_vec();
    let covered = instructions
        .iter()
        .filter(|section| !section.used.is_empty())
        .count();
    let spellings = instructions
        .iter()
        .flat_map(|section| &section.used)
        .unique()
        .count();
    let row = |section: &SectionCoverage<'_>| {
        let is_used = if section.used.is_empty() { "no" } else { "yes" };
        [
            section.category,
            section.number,
            &section.name,
            is_used,
            &section.used.len().to_string(),
            &section.spellings.to_string(),
        ]
        .map(str::to_owned)
        .to_vec()
    };
    let lacks = lacking
        .chunk_by(|a, b| a.category == b.category)
        .filter(|_| target.is_some());
    let lacks = lacks.map(|all| {
        vec![
            all[0].category.to_owned(),
            all.iter().map(|section| &section.name).join(", "),
        ]
    });
    let rows =
        |wanted: fn(&&Usage<'_>) -> bool| usages.iter().filter(wanted).map(usage_row).collect();
    let table = |title: &str, columns, rows| Table {
        title: title.to_owned(),
        columns,
        rows,
    };
    Page {
        title,
        summary: format!(
            "In {}: {covered} of {}, with {}; {} unresolved.",
            counted(files, "file"),
            counted(instructions.len(), "instruction"),
            counted(spellings, "spelling"),
            coverage.unresolved.len(),
        ),
        before: Vec::new(),
        main: table(
            "",
            &[
                "category",
                "section",
                "instruction",
                "covered",
                "used",
                "spellings",
            ],
            coverage.sections.iter().map(row).collect(),
        ),
        after: vec![
            table(
                "What the project lacks",
                &["category", "instructions"],
                lacks.collect(),
            ),
            table("Spellings", USAGE_COLUMNS, rows(|usage| usage.available)),
            table(
                "Used, but not on this target",
                USAGE_COLUMNS,
                rows(|usage| !usage.available && usage.form.is_some()),
            ),
            table(
                "Unresolved",
                USAGE_COLUMNS,
                rows(|usage| usage.form.is_none()),
            ),
        ],
        json: json!({
            "isa": null,
            "target": target,
            "files": files,
            "instructions": instructions.len(),
            "covered": covered,
            "spellings": spellings,
            "sections": coverage.sections,
            "lacks": lacking.iter().map(|section| section.anchor).collect_vec(),
            "unavailable": coverage.unavailable,
            "unresolved": coverage.unresolved,
            "uses": usages,
        }),
    }
}
