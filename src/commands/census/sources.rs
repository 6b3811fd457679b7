//! The page of the census of a project's sources.

use itertools::Itertools;
use ptxgen::words::counted;
use ptxgen_check::census::{Coverage, SectionCoverage, Usage};

use super::page::{Page, Table};

/// A table shows this many places of one spelling.
const MOST_PLACES: usize = 3;
const SECTION_COLUMNS: &[&str] = &[
    "category",
    "section",
    "instruction",
    "covered",
    "used",
    "spellings",
];

pub fn page(coverage: &Coverage) -> Page {
    let mut title = format!("Coverage of PTX ISA {}", coverage.isa);
    let mut after = Vec::new();
    if let Some(target) = coverage.target {
        title += &format!(" on {target}");
        after.push(lacks(&coverage.sections));
    }
    let usages = |title: &str, is_wanted: fn(&&Usage) -> bool| {
        let rows = coverage.uses.iter().filter(is_wanted).map(usage_row);
        Table::new(title, &["spelling", "uses", "places"], rows)
    };
    after.extend([
        usages("Spellings", |it| it.available),
        usages("Used, but not on this target", |it| {
            !it.available && it.form.is_some()
        }),
        usages("Unresolved", |it| it.form.is_none()),
    ]);
    Page {
        title,
        summary: format!(
            "In {}: {} of {}, with {}; {} unresolved.",
            counted(coverage.files, "file"),
            coverage.covered,
            counted(coverage.instructions, "instruction"),
            counted(coverage.spellings, "spelling"),
            coverage.unresolved.len(),
        ),
        before: Vec::new(),
        main: Table::new(
            "",
            SECTION_COLUMNS,
            coverage.sections.iter().map(section_row),
        ),
        after,
    }
}

fn lacks(sections: &[SectionCoverage]) -> Table {
    let unused = sections
        .iter()
        .filter(|it| it.used.is_empty())
        .collect_vec();
    let rows = unused.chunk_by(|a, b| a.category == b.category).map(|all| {
        let names = all.iter().map(|section| &section.name).join(", ");
        vec![all[0].category.clone(), names]
    });
    Table::new(
        "What the project lacks",
        &["category", "instructions"],
        rows,
    )
}

fn section_row(section: &SectionCoverage) -> Vec<String> {
    let is_used = if section.used.is_empty() { "no" } else { "yes" };
    vec![
        section.category.clone(),
        section.number.clone(),
        section.name.clone(),
        is_used.to_owned(),
        section.used.len().to_string(),
        section.spellings.to_string(),
    ]
}

/// Returns a spelling, the number of its uses, and the first of their places.
fn usage_row(usage: &Usage) -> Vec<String> {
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
