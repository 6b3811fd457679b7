//! A database that the release wrote.

use std::fs;
use std::io::Write;
use std::path::Path;

use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::support::*;
use crate::{Program, page, pinned};

/// A real instruction, so that the curated rules and ptxas know it. ptxas refuses its `.fast` forms.
const ADD: &str = "add{.fast}.type d, a, b;\n.type = { .u32, .s32 };";

fn sql(program: &Program, folder: &Path, query: &str) -> Vec<Value> {
    serde_json::from_str(&succeeds(program(folder).args([
        "sql",
        "--format=json",
        query,
    ])))
    .unwrap()
}

/// A folder whose `ptxgen.db` is a copy of the pinned one.
pub fn folder_with_copy() -> TempDir {
    let folder = tempdir().unwrap();
    fs::copy(pinned("released.db"), folder.path().join("ptxgen.db")).unwrap();
    folder
}

/// The rows of a query, as a line each.
fn rows(program: &Program, folder: &Path, query: &str) -> Vec<String> {
    let values = |row: &Value| row.as_object().unwrap().values().join(",");
    sql(program, folder, query)
        .iter()
        .map(values)
        .sorted()
        .collect()
}

pub fn pin(release: &Program) {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let results = gpu_results(release, folder);
    for (version, syntax) in [("9.1", ADD.replace(", .s32", "")), ("9.3", ADD.to_owned())] {
        let page = page::page(version, &syntax)
            .replace("kitchen-stir", "integer-arithmetic-instructions-add");
        fs::write(
            folder.join("page.html"),
            page.replace("stir", "add")
                .replace("add.f32", "add.fast.s32"),
        )
        .unwrap();
        succeeds(release(folder).args(["scrape", "--isa", version, "--from=page.html"]));
    }
    succeeds(release(folder).args(["verify", "--force"]));
    succeeds(release(folder).args(["verify", "--force", "--lowerings"]));
    let mut file = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    file.write_all(results.to_string().as_bytes()).unwrap();
    fs::write(folder.join("results.json.gz"), file.finish().unwrap()).unwrap();
    succeeds(release(folder).args(["gpu", "record", "results.json.gz"]));
    fs::copy(folder.join("ptxgen.db"), pinned("released.db")).unwrap();

    let columns =
        "SELECT group_concat('\"' || name || '\"', ', ') FROM pragma_table_info(views.name)";
    let views = format!(
        "SELECT 'SELECT ' || ({columns}) || ' FROM ' || name AS query FROM sqlite_master views WHERE type = 'view' AND name NOT GLOB '_*'"
    );
    let queries = sql(release, folder, &views);
    let queries = queries.iter().map(|row| row["query"].as_str().unwrap());
    let mut parts =
        queries.map(|query| format!("{query}\n{}\n", rows(release, folder, query).join("\n")));
    fs::write(pinned("views.txt"), parts.join("\n")).unwrap();
}

/// The part of the release's own GPU run that concerns [`ADD`], as a bundle's `run` writes it.
fn gpu_results(release: &Program, folder: &Path) -> Value {
    let rows = sql(
        release,
        folder,
        "SELECT * FROM gpu_results WHERE spelling IN ('add.u32', 'add.s32')",
    );
    let case = |row: &Value| json!([{ "spelling": row["spelling"], "shape": row["shape"], "binding": row["binding"] }, row["outcome"]]);
    let run = &rows[0];
    json!({
        "isa": "9.3", "target": run["target"], "date": run["date"], "device": run["device"], "driver": run["driver"],
        "caught_planted_swap": true, "cases": rows.iter().map(case).collect_vec(),
    })
}

#[track_caller]
fn assert_has_the_pinned_rows(folder: &Path) {
    let views = fs::read_to_string(pinned("views.txt")).unwrap();
    for view in views.split("\n\n") {
        let (query, wanted) = view.split_once('\n').unwrap();
        // The release gave the invented `add.fast` the contract of `add`, though nobody had reviewed it.
        let has_contracts = query.ends_with("FROM forms") || query.ends_with("FROM contracts");
        let is_kept = |row: &&str| !(has_contracts && row.contains("add.fast"));
        let found = rows(&ptxgen, folder, query);
        assert_eq!(found.len(), wanted.lines().count(), "{query}");
        assert_eq!(
            found
                .iter()
                .map(String::as_str)
                .filter(is_kept)
                .collect_vec(),
            wanted.lines().filter(is_kept).collect_vec(),
            "{query}"
        );
    }
    let corrected = "SELECT disposition FROM forms WHERE spelling = 'add.fast.u32'";
    assert_eq!(rows(&ptxgen, folder, corrected), ["\"raw-only\""]);
}

#[test]
fn every_view_has_the_columns_and_the_rows_that_the_release_saw() {
    assert_has_the_pinned_rows(folder_with_copy().path());
}

#[test]
fn the_database_answers_and_keeps_its_rows_when_it_is_measured_again() {
    let folder = folder_with_copy();
    let shown = succeeds(ptxgen(folder.path()).args(["show", "add.s32"]));
    assert_has(&shown, &["validated", "ptx::add_s32(a, b)"]);
    assert_has(
        &succeeds(ptxgen(folder.path()).args(["diff", "9.1", "9.3"])),
        &["s32"],
    );
    succeeds(ptxgen(folder.path()).args(["emit", "rust"]));
    let functions =
        fs::read_to_string(folder.path().join("generated/ptx/src/opcodes/add.rs")).unwrap();
    assert_has(
        &functions,
        &["fn add_s32(a: i32, b: i32) -> i32", "Evidence: validated"],
    );
    succeeds(ptxgen_with_tools(folder.path()).args(["verify", "--force"]));
    assert_has_the_pinned_rows(folder.path());
}
