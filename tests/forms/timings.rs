//! The benchmarks and the recorded figures. No test here measures a time.

use std::collections::BTreeSet;

use itertools::Itertools;
use ptxgen_gpu_bundle::{self as bundle, Benchmark, CaseKind, Outcome, Results, Suite};
use ptxgen_isa_model::Target;
use ptxgen_isa_model::timing::{TIMING_RULES, Timing};
use serde_json::json;
use tempfile::tempdir;

use crate::forms_of;
use crate::support::*;

fn hopper() -> Target {
    "sm_90a".parse().unwrap()
}

fn timing(spelling: &str) -> &'static Timing {
    let mut forms = forms_of(spelling).iter();
    forms
        .find_map(|form| form.timing_on(hopper()))
        .unwrap_or_else(|| panic!("{spelling} has no timing"))
}

#[test]
fn every_rule_of_timing_matches_a_form() {
    assert_eq!(
        TIMING_RULES.dead_patterns(ISA.forms.iter().chain(&ISA.registers)),
        [""; 0]
    );
}

#[test]
fn a_run_on_another_gpu_is_stored_beside_the_built_in_one() {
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
        let CaseKind::Benchmark(benchmark) = case.kind else {
            panic!("{case:?}")
        };
        let statements = benchmark.statements * benchmark.threads / 32 * Benchmark::ROUNDS as usize;
        (
            case.subject,
            benchmark,
            case.skip
                .map_or(Outcome::Timed(5 * statements as u64), Outcome::Skipped),
        )
    });
    let results = Results {
        values: Vec::new(),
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
    let measured = part(&["fma", "xor", "popc", "ld"]);
    create(&folder.path().join("ptxgen.db"), &[&measured]);
    assert_has(&run("gpu record results.json.gz"), &["3 forms timed"]);

    let shown = |spelling: &str| {
        json_lines(ptxgen(folder.path()).args(["show", "--format=json", spelling]))[0]["forms"][0]["timing"].take()
    };
    let fma = shown("fma.rn.f32");
    assert_eq!(
        fma["sm_89"],
        json!({"latency": 5.0, "throughput": 0.2, "device": "A card"})
    );
    assert_eq!(
        fma.as_object().unwrap().keys().collect_vec(),
        ["sm_89", "sm_90"]
    );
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
        &fails(ptxgen(folder.path()).args(["query", "--opcode=fma", "--sort=latency"])),
        &["sm_89, sm_90", "--target"],
    );
}

#[test]
fn a_bundle_replaces_only_the_files_of_an_earlier_one() {
    let folder = tempdir().unwrap();
    let mut bundle = ptxgen_with_tools(folder.path());
    bundle.args(["gpu", "bundle", "--timings", "--match=xor.b32", "--out=."]);
    let write = |name: &str| std::fs::write(folder.path().join(name), "mine").unwrap();
    write(bundle::SUITE);
    assert_has(&fails(&mut bundle), &["is in use"]);
    std::fs::remove_file(folder.path().join(bundle::SUITE)).unwrap();

    succeeds(&mut bundle);
    write("mine.cubin.gz");
    succeeds(&mut bundle);
    write("run");
    assert_has(&fails(&mut bundle), &["edited: ./run"]);
    let files = files_in(folder.path());
    assert!(files["mine.cubin.gz"] == b"mine" && files["run"] == b"mine");
}

#[test]
fn a_ranking_answers_only_for_a_chip_that_was_measured() {
    let query = |target: &str| {
        let mut command = ptxgen(root());
        command.args([
            "query",
            "--match=*mma*e4m3*",
            "--sort=throughput",
            "--format=json",
            "--target",
            target,
        ]);
        command
    };
    let rows: Vec<serde_json::Value> =
        serde_json::from_str(&succeeds(&mut query("sm_90a"))).unwrap();
    assert!(
        rows.iter()
            .map(|row| row["operations"].as_f64().unwrap())
            .rev()
            .is_sorted()
    );
    assert_has(
        rows[0]["spelling"].as_str().unwrap(),
        &["wgmma.mma_async.sp."],
    );
    assert_has(
        &fails(&mut query("sm_120a")),
        &["no timings for sm_120", "gpu bundle --timings"],
    );
}

#[test]
fn four_fifths_of_hoppers_instructions_are_timed_and_every_matrix_form() {
    let forms = ISA
        .forms
        .iter()
        .filter(|form| form.floors.get(hopper()).is_some());
    let sections = |is_timed: bool| {
        let forms = forms
            .clone()
            .filter(|form| !is_timed || form.timing.is_some());
        forms.map(|form| form.rule.section).unique().count()
    };
    assert!(
        5 * sections(true) >= 4 * sections(false),
        "{} of {}",
        sections(true),
        sections(false)
    );
    // The code of `ldmatrix` with `.s4` cannot be read, and so cannot be checked.
    let matrices = forms.filter(|form| form.fragments.is_some() && form.lowering.is_some());
    let lacking = matrices.filter(|form| {
        form.timing_on(hopper())
            .is_none_or(|it| it.throughput.is_none())
    });
    assert_eq!(lacking.map(|form| form.syntax()).collect_vec(), [""; 0]);
}

/// NVIDIA's table of results in a cycle on one SM, for compute capability 9.0, by the instruction that each of its rows
/// names. docs/timings.md has the forms that differ.
const GUIDE: &[(&str, f64)] = &[
    ("add.f16x2", 128.0),
    ("add.f32", 128.0),
    ("fma.rn.f32", 128.0),
    ("add.f64", 64.0),
    ("fma.rn.f64", 64.0),
    ("lg2.approx.f32", 16.0),
    ("add.s32", 128.0),
    ("mad.lo.s32", 64.0),
    ("shl.b32", 64.0),
    ("add.s64", 64.0),
    ("min.s32", 64.0),
    ("not.b32", 64.0),
    ("xor.b32", 64.0),
    ("clz.b32", 16.0),
    ("popc.b32", 16.0),
    ("shfl.sync.idx.b32", 32.0),
    ("vote.sync.ballot.b32", 64.0),
    ("sad.s32", 64.0),
    ("vabsdiff4.u32.u32.u32", 64.0),
    ("cvt.f64.f32", 16.0),
    ("cvt.f32.f16", 64.0),
    ("cvt.rn.f32.s32", 64.0),
];

#[test]
fn the_recorded_figures_agree_with_the_guide_and_keep_to_the_hardwares_limits() {
    let rates = GUIDE.iter().map(|&(spelling, rate)| {
        (
            spelling,
            32.0 * f64::from(timing(spelling).throughput.unwrap()) / rate,
        )
    });
    assert_eq!(
        rates
            .filter(|(_, ratio)| !(0.9..=1.1).contains(ratio))
            .collect_vec(),
        []
    );
    for form in &ISA.forms {
        let Some(timing) = form.timing_on(hopper()) else {
            continue;
        };
        // Four schedulers, and four tensor cores of 4,096 operations on sparse bytes.
        let most_operations = if form.spelling.has(".b1") {
            65536.0
        } else {
            16384.0
        };
        assert!(
            timing.throughput.is_none_or(|it| f64::from(it) <= 4.0),
            "{}",
            form.spelling
        );
        assert!(
            timing
                .operations
                .is_none_or(|it| f64::from(it) <= most_operations * 1.005),
            "{}",
            form.spelling
        );
    }
}
