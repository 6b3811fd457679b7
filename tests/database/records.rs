//! Which result counts when a form has two, and writers that overlap.

use std::path::Path;

use ptxgen_gpu_bundle::{Benchmark, write_compressed};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::support::*;
use crate::{create, form_of, part};

const MOVMATRIX: &str = "movmatrix.sync.aligned.m8n8.trans.b16";

fn database() -> TempDir {
    let folder = tempdir().unwrap();
    create(
        &folder.path().join("ptxgen.db"),
        &[&part(&["sub", "movmatrix"])],
    );
    folder
}

/// Writes `results.json.gz`, with `entries` as its `cases`, `layouts` or `timings`.
fn write_results(folder: &Path, (date, device): (&str, &str), list: &str, entries: Value) {
    let mut results = json!({
        "isa": ISA.manual.version, "target": "sm_90a", "date": date, "device": device,
        "driver": "580", "caught_planted_swap": true, "cases": [],
    });
    results[list] = entries;
    write_compressed(
        &folder.join("results.json.gz"),
        results.to_string().as_bytes(),
    )
    .unwrap();
}

fn record(folder: &TempDir, run: (&str, &str), list: &str, entries: Value) -> String {
    write_results(folder.path(), run, list, entries);
    succeeds(ptxgen(folder.path()).args(["gpu", "record", "results.json.gz"]))
}

fn sql(folder: &TempDir, query: &str) -> String {
    let answer = succeeds(ptxgen(folder.path()).args(["sql", "--format=plain", query]));
    answer.trim().to_owned()
}

fn sub(binding: &str) -> Value {
    json!({"spelling": "sub.s32", "shape": "b32,b32,b32", "binding": binding})
}

fn result_of_sub(folder: &TempDir) -> String {
    sql(
        folder,
        "SELECT outcome || ' on ' || device FROM gpu_results WHERE spelling = 'sub.s32'",
    )
}

const BINDING: &str = "fa28480f9247";
const MINE: (&str, &str) = ("2026-06-01", "Mine");

#[test]
fn only_a_later_run_of_the_same_binding_replaces_a_failure() {
    let folder = database();
    let failure = json!([[sub(BINDING), {"mismatch": "wrong sum"}], [sub(BINDING), "validated"]]);
    assert_has(&record(&folder, MINE, "cases", failure), &["1 failed"]);
    for (date, binding, outcome) in [
        (
            "2027-01-01",
            BINDING,
            json!({"skipped": "needs a later GPU"}),
        ),
        ("2027-01-01", "000000000000", json!("validated")),
        ("2020-01-01", "000000000000", json!("validated")),
        ("2020-01-01", BINDING, json!("validated")),
    ] {
        let said = record(
            &folder,
            (date, "Other"),
            "cases",
            json!([[sub(binding), outcome]]),
        );
        assert_has(&said, &["1 result replaced nothing"]);
        assert_eq!(result_of_sub(&folder), "failed on Mine");
    }
    record(&folder, MINE, "cases", json!([[sub(BINDING), "validated"]]));
    assert_eq!(result_of_sub(&folder), "validated on Mine");

    record(
        &folder,
        MINE,
        "cases",
        json!([[sub(BINDING), {"mismatch": "wrong sum"}]]),
    );
    let later = json!([[sub(BINDING), "validated"]]);
    assert_has(
        &record(&folder, ("2027-01-01", "Other"), "cases", later),
        &["replaced 1 failure of another kind of GPU"],
    );
}

#[test]
fn a_failed_layout_stays_failed_until_a_later_run_passes_every_check() {
    let folder = database();
    let form = form_of(MOVMATRIX);
    let fingerprint = form.fragments.as_ref().unwrap().fingerprint();
    let subject = |hash: &str| json!({"spelling": MOVMATRIX, "shape": form.signature.shape(), "binding": hash});
    let (current, outdated) = (subject(&fingerprint), subject("000000000000"));
    let shown = || succeeds(ptxgen(folder.path()).args(["layout", MOVMATRIX]));

    record(
        &folder,
        MINE,
        "layouts",
        json!([[current, {"mismatch": "moved"}]]),
    );
    for (date, checks) in [
        (
            "2027-01-01",
            json!([[current, {"skipped": "no"}], [current, "validated"]]),
        ),
        ("2027-01-01", json!([[outdated, "validated"]])),
        ("2020-01-01", json!([[current, "validated"]])),
    ] {
        record(&folder, (date, "Other"), "layouts", checks);
        assert_has(&shown(), &["failed on Mine"]);
    }
    record(
        &folder,
        ("2027-01-01", "Other"),
        "layouts",
        json!([[current, "validated"]]),
    );
    assert_has(&shown(), &["proved on Other"]);
}

#[test]
fn an_earlier_run_or_a_skipped_benchmark_leaves_a_timing() {
    let folder = database();
    let benchmark = |is_latency| Benchmark {
        is_latency,
        threads: 32,
        statements: 1,
        ..Benchmark::default()
    };
    let timings = |latency: Value, throughput: Value| {
        json!([
            [sub(""), benchmark(true), latency],
            [sub(""), benchmark(false), throughput]
        ])
    };
    let stored = |column: &str| {
        sql(
            &folder,
            &format!("SELECT {column} FROM timings WHERE spelling = 'sub.s32'"),
        )
    };
    let timed = |cycles: u64| json!({"timed": cycles});

    record(&folder, MINE, "timings", timings(timed(1000), timed(1000)));
    let before = ["latency", "throughput"].map(stored);
    record(
        &folder,
        ("2020-01-01", "Old"),
        "timings",
        timings(timed(9), timed(9)),
    );
    assert_eq!(stored("device"), "Mine");
    record(
        &folder,
        MINE,
        "timings",
        timings(timed(2000), json!({"skipped": "no"})),
    );
    assert_ne!(stored("latency"), before[0]);
    assert_eq!(stored("throughput"), before[1]);
}

#[test]
fn verify_keeps_what_is_recorded_while_it_runs() {
    for (has_file, mode) in [(true, None), (true, Some("--lowerings")), (false, None)] {
        let folder = if has_file {
            database()
        } else {
            tempdir().unwrap()
        };
        write_results(
            folder.path(),
            MINE,
            "cases",
            json!([[sub(BINDING), {"fault": "hung"}]]),
        );
        // The first probe of `sub` waits for a whole `gpu record`.
        let ptxas = folder.path().join("ptxas");
        let body = format!(
            "for module; do :; done\n\
             grep -qs sub.s32 -- \"$module\" && mkdir once 2>/dev/null && '{}' gpu record results.json.gz >/dev/null\n\
             exec '{}' \"$@\"",
            env!("CARGO_BIN_EXE_ptxgen"),
            tool("ptxas").display()
        );
        script(&ptxas, &body);
        let mut verify = ptxgen_with_tools(folder.path());
        verify.args(["verify", "--force", "--match=sub.s32", "--ptxas"]);
        succeeds(verify.arg(ptxas).args(mode));
        assert_eq!(result_of_sub(&folder), "failed on Mine");
    }
}
