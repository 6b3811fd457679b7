//! The benchmarks and the recording of their results. No test here measures a time.

use std::collections::BTreeSet;

use itertools::Itertools;
use ptxgen_gpu::bundle::{self, Outcome, Results, Suite};
use ptxgen_isa_db::timing::TIMING_RULES;
use serde_json::json;
use tempfile::tempdir;

use crate::support::*;

#[test]
fn every_rule_of_timing_matches_a_form() {
    assert_eq!(
        TIMING_RULES.dead_patterns(ISA.forms.iter().chain(&ISA.registers)),
        [""; 0]
    );
}

#[test]
fn a_run_is_stored_for_its_chip_alone_and_every_output_has_it() {
    let folder = tempdir().unwrap();
    let run = |line: &str| succeeds(ptxgen_with_tools(folder.path()).args(line.split(' ')));
    run(
        "gpu bundle --timings --target=sm_89 --match=fma.rn.f32 --match=xor.b32 --match=popc.b64 --match=ld.shared.u32 --out=timings",
    );
    let suite = bundle::read_compressed(&folder.path().join("timings/suite.json.gz")).unwrap();
    let suite: Suite = serde_json::from_slice(&suite).unwrap();
    // ptxas counts the half of a chain's input that does not change only once.
    let skipped: BTreeSet<_> = suite
        .cases
        .iter()
        .filter(|it| it.skip.is_some())
        .map(|it| &*it.subject.spelling)
        .collect();
    assert_eq!(
        (suite.cases.len(), skipped),
        (8, BTreeSet::from(["popc.b64"]))
    );

    // As if each statement had taken 5 cycles, of its chain or of the SM.
    let timings = suite.cases.into_iter().map(|case| {
        let benchmark = case.benchmark.unwrap();
        let statements =
            benchmark.statements * benchmark.threads / 32 * ptxgen_gpu::timing::ROUNDS as usize;
        (
            case.subject,
            benchmark,
            case.skip
                .map_or(Outcome::Timed(5 * statements as u64), Outcome::Skipped),
        )
    });
    let results = Results {
        isa: suite.isa,
        target: suite.target,
        date: "2026-01-01".to_owned(),
        device: "A card".to_owned(),
        driver: "1".to_owned(),
        caught_planted_swap: false,
        cases: Vec::new(),
        layouts: Vec::new(),
        timings: timings.collect(),
    };
    bundle::write_compressed(
        &folder.path().join("results.json.gz"),
        &serde_json::to_vec(&results).unwrap(),
    )
    .unwrap();
    assert_has(&run("gpu record results.json.gz"), &["3 forms timed"]);

    let shown = |spelling: &str| {
        json_lines(ptxgen(folder.path()).args(["show", "--format=json", spelling]))[0]["forms"][0]["timing"].take()
    };
    let fma = shown("fma.rn.f32");
    assert_eq!(
        fma["sm_89"],
        json!({"latency": 5.0, "throughput": 0.2, "device": "A card"})
    );
    assert_eq!(fma.as_object().unwrap().keys().collect_vec(), ["sm_89"]);
    assert_eq!(shown("ld.shared.u32")["sm_89"]["memory"], "shared");
    assert!(shown("popc.b64").get("sm_89").is_none());
    let sql = "SELECT count(*) FROM timings WHERE target = 'sm_89' AND latency = 5";
    assert_eq!(
        succeeds(ptxgen(folder.path()).args(["sql", "--format=plain", sql])),
        "3\n"
    );
    let ranked = run(
        "query --match=fma.rn.f32 --match=popc.b64 --target=sm_89 --sort=latency --format=plain",
    );
    assert_eq!(ranked, "fma.rn.f32\n");
    for line in ["show fma.rn.f32", "lower fma.rn.f32 --target=sm_89"] {
        assert_has(&run(line), &["A card"]);
    }
    for (output, file) in [
        ("json", "json/isa.json"),
        ("coverage", "coverage/timings.md"),
        ("rust", "ptx/src/opcodes/fma.rs"),
    ] {
        run(&format!("emit {output} --opcode=fma --out=."));
        let text = std::fs::read_to_string(folder.path().join(file)).unwrap();
        assert_has(
            &text,
            &["sm_89", if output == "rust" { "cycles" } else { "A card" }],
        );
    }
    assert_has(
        &fails(ptxgen(folder.path()).args([
            "query",
            "--opcode=fma",
            "--sort=latency",
            "--target=sm_120a",
        ])),
        &["no timings for sm_120", "gpu bundle --timings"],
    );
}
