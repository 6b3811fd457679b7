//! The census of a project's sources.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use ptxgen::builtin;
use ptxgen_analysis::census::{Coverage, Language, SectionCoverage, Sighting, coverage, sightings};
use ptxgen_analysis::reader::{self, NotPtx};
use ptxgen_isa_db::{SectionKind, Target};
use serde_json::json;
use walkdir::{DirEntry, WalkDir};

use super::Args;
use super::page::{Page, Table};
use crate::database::Database;
use crate::filters::Filters;
use crate::output::{counted, printable, warn};

pub fn run(args: &Args, database: &Database) -> Result<()> {
    let files = read_all(&args.paths)?;
    let isa = database.load(&Filters::default())?;
    let target = args
        .target
        .as_deref()
        .map(|text| isa.manual.targets.resolve(text))
        .transpose()?;
    let vocabulary = builtin::vocabulary()?;
    let coverage = coverage(&files, &isa, target, &vocabulary);
    let title = format!(
        "Coverage of PTX ISA {}{}",
        isa.manual.version,
        target
            .map(|target| format!(" on {target}"))
            .unwrap_or_default()
    );
    let mut page = page(title, &coverage, files.len(), target);
    page.json["isa"] = json!(isa.manual.version);
    Ok(page.print(args.format)?)
}

/// Hidden files and folders are passed over, and so are files of other kinds, unless they are
/// named.
fn read_all(paths: &[PathBuf]) -> Result<Vec<(String, Vec<Sighting>)>> {
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let mut files = Vec::new();
    for entry in paths.iter().flat_map(|path| {
        WalkDir::new(path)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_shown)
    }) {
        let entry = entry.context("cannot read the project")?;
        let (path, name) = (entry.path(), entry.path().to_string_lossy().into_owned());
        match Language::of(path)
            .filter(|_| path.is_file())
            .map(|language| read(path, language))
        {
            Some(Ok(found)) => files.push((name, found)),
            Some(Err(error)) if entry.depth() == 0 => {
                return Err(error.context(format!("cannot read {name}")));
            }
            Some(Err(error)) if path.extension().is_some() => {
                warn(&printable(&format!("{name} is passed over: {error}")))
            }
            None if entry.depth() == 0 && !path.is_dir() => {
                bail!("{name} is not PTX, C, C++, CUDA, Rust, Python or Julia")
            }
            _ => {}
        }
    }
    ensure!(
        !files.is_empty(),
        "found no file of PTX, C, C++, CUDA, Rust, Python or Julia; name the project's sources"
    );
    Ok(files)
}

fn read(path: &Path, language: Language) -> Result<Vec<Sighting>> {
    ensure!(
        path.metadata()?.len() <= reader::MAX_BYTES as u64,
        NotPtx::TooLarge
    );
    Ok(sightings(&reader::decode(&std::fs::read(path)?)?, language))
}

fn page(title: String, coverage: &Coverage<'_>, files: usize, target: Option<Target>) -> Page {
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
    let unresolved = coverage.unresolved.iter();
    let unresolved = unresolved.map(|unknown| {
        vec![
            unknown.spelling.to_owned(),
            unknown.count.to_string(),
            format!("{}:{}", unknown.file, unknown.line),
        ]
    });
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
            table(
                "Used, but not on this target",
                &["spelling"],
                coverage
                    .unavailable
                    .iter()
                    .map(|spelling| vec![spelling.to_string()])
                    .collect(),
            ),
            table(
                "Unresolved",
                &["spelling", "uses", "first"],
                unresolved.collect(),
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
        }),
    }
}
