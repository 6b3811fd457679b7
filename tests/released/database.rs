//! The database that each release wrote.

use std::fs;
use std::io::Write;
use std::path::Path;

use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::support::*;
use crate::{NEWEST, Program, RELEASES, page, pinned};

/// A real instruction, so that the curated rules and ptxas know it. ptxas refuses its `.fast` forms.
const ADD: &str = "add{.fast}.type d, a, b;\n.type = { .u32, .s32 };";
/// The smallest instruction that has layouts.
const MOVMATRIX: &str = "movmatrix.sync.aligned.m8n8.trans.b16";

fn sql(program: &Program, folder: &Path, query: &str) -> Vec<Value> {
    serde_json::from_str(&succeeds(program(folder).args([
        "sql",
        "--format=json",
        query,
    ])))
    .unwrap()
}

/// A folder whose `ptxgen.db` is a copy of a release's.
fn folder_with_copy(release: &str) -> TempDir {
    let folder = tempdir().unwrap();
    fs::copy(
        pinned(release, "database.db"),
        folder.path().join("ptxgen.db"),
    )
    .unwrap();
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
        fs::write(folder.join("page.html"), manual_page(version, &syntax)).unwrap();
        succeeds(release(folder).args(["scrape", "--isa", version, "--from=page.html"]));
    }
    succeeds(release(folder).args(["verify", "--force"]));
    succeeds(release(folder).args(["verify", "--force", "--lowerings"]));
    let mut file = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    file.write_all(results.to_string().as_bytes()).unwrap();
    fs::write(folder.join("results.json.gz"), file.finish().unwrap()).unwrap();
    succeeds(release(folder).args(["gpu", "record", "results.json.gz"]));
    fs::copy(folder.join("ptxgen.db"), pinned(NEWEST, "database.db")).unwrap();

    let columns =
        "SELECT group_concat('\"' || name || '\"', ', ') FROM pragma_table_info(views.name)";
    let views = format!(
        "SELECT 'SELECT ' || ({columns}) || ' FROM ' || name AS query FROM sqlite_master views WHERE type = 'view' AND name NOT GLOB '_*'"
    );
    let queries = sql(release, folder, &views);
    let queries = queries.iter().map(|row| row["query"].as_str().unwrap());
    let mut parts =
        queries.map(|query| format!("{query}\n{}\n", rows(release, folder, query).join("\n")));
    fs::write(pinned(NEWEST, "views.txt"), parts.join("\n")).unwrap();
}

/// The invented manual, with two real instructions in place of its own.
fn manual_page(version: &str, add: &str) -> String {
    page::page(version, add)
        .replace("kitchen-stir", "integer-arithmetic-instructions-add")
        .replace("stir", "add")
        .replace("add.f32", "add.fast.s32")
        .replace("kitchen-whisk", "warp-level-matrix-instructions-movmatrix")
        .replace("whisk.b32 d[|p]", "movmatrix.sync.aligned.shape.trans.type d")
        .replace(" d, a;", " d, a;\n.shape = { .m8n8 };\n.type = { .b16 };")
        .replace("<code>whisk</code> is not supported on <code>sm_80</code> or higher starting PTX ISA version 9.0", "Requires <code>sm_80</code> or higher")
        .replace("whisk", "movmatrix")
}

/// A run on an invented GPU, as a bundle's `run` writes it. The hashes are the release's own.
fn gpu_results(release: &Program, folder: &Path) -> Value {
    let subject = |spelling: &str| {
        let query = format!(
            "SELECT spelling, shape, binding FROM gpu_results WHERE spelling = '{spelling}'"
        );
        sql(release, folder, &query).remove(0)
    };
    // No view has the hash of a form's layouts.
    succeeds(release(folder).args(["snapshot", "--isa=9.2", "--out=snapshot"]));
    let layouts = fs::read_to_string(folder.join("snapshot/layouts.tsv")).unwrap();
    let line = layouts.lines().find(|line| line.starts_with(MOVMATRIX));
    let (_, shape, hash) = line.unwrap().split('\t').collect_tuple().unwrap();
    let benchmark = |is_latency: bool| json!({ "is_latency": is_latency, "threads": 32, "statements": 128, "buffer_bytes": 0, "clock_bytes": 0 });
    json!({
        "isa": "9.3", "target": "sm_100", "date": "2026-01-02", "device": "The user's own GPU", "driver": "13.1",
        "caught_planted_swap": true,
        "cases": [[subject("add.s32"), "validated"], [subject("add.u32"), { "mismatch": "1 + 1 gave 3" }]],
        "layouts": [[{ "spelling": MOVMATRIX, "shape": shape, "binding": hash }, "validated"]],
        "timings": [
            [subject("add.s32"), benchmark(true), { "timed": 57_344 }],
            [subject("add.s32"), benchmark(false), { "timed": 16_384 }],
        ],
    })
}

#[track_caller]
fn assert_has_the_pinned_rows(folder: &Path, release: &str) {
    let views = fs::read_to_string(pinned(release, "views.txt")).unwrap();
    for view in views.trim_end().split("\n\n") {
        // A view with no rows has only its query, and leaves an empty line before the next.
        let view = view.trim_start();
        let (query, wanted) = view.split_once('\n').unwrap_or((view, ""));
        // Release 3378db5 gave the invented `add.fast` the contract of `add`, though nobody had reviewed it.
        let has_contracts = query.ends_with("FROM forms") || query.ends_with("FROM contracts");
        let is_corrected = release == "3378db5" && has_contracts;
        let is_kept = |row: &&str| !(is_corrected && row.contains("add.fast"));
        let found = rows(&ptxgen, folder, query);
        assert_eq!(found.len(), wanted.lines().count(), "{release}: {query}");
        assert_eq!(
            found
                .iter()
                .map(String::as_str)
                .filter(is_kept)
                .collect_vec(),
            wanted.lines().filter(is_kept).collect_vec(),
            "{release}: {query}"
        );
    }
    let corrected = "SELECT DISTINCT disposition FROM forms WHERE spelling = 'add.fast.u32'";
    assert_eq!(rows(&ptxgen, folder, corrected), ["\"raw-only\""]);
}

#[test]
fn every_view_has_the_columns_and_the_rows_that_the_release_saw() {
    for release in RELEASES {
        assert_has_the_pinned_rows(folder_with_copy(release).path(), release);
    }
}

#[test]
fn the_database_answers_and_keeps_its_rows_when_it_is_measured_again() {
    for release in RELEASES {
        let folder = folder_with_copy(release);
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
        assert_has_the_pinned_rows(folder.path(), release);
    }
}
