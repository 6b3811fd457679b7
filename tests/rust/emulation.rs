//! The GPU suite on the CPU. A GPU has passed these cases, so a failure here is the runner's or a new one of the wrappers.

use std::fs;
use std::path::Path;

use ptxgen::gpu::EmulatedRun;
use ptxgen_gpu_bundle::{Case, CaseKind, KernelPath, RESULTS, Suite, write_json};
use ptxgen_gpu_emulator::{Emulation, Tally};
use regex::Regex;
use tempfile::tempdir;

use crate::support::*;

/// Any other reason to skip a case would hide a form that the runner lacks.
const REASONS_TO_SKIP: [&str; 9] = [
    "A multimem address needs several GPUs.",
    "CUDA cannot make a multi-sample texture.",
    "It ends the kernel with an error.",
    "runner has no `%perctamemory",
    "runner has no `%pm",
    "runner has no surfaces.",
    "runner has no textures.",
    "The bundle lacks the other forms of its chain.",
    "The suite has no reference for it.",
];

/// Runs the suite, and returns how many cases passed and how many planted errors were caught.
fn emulate(arguments: &[&str]) -> [usize; 2] {
    let folder = tempdir().unwrap();
    let mut command = ptxgen_with_tools(folder.path());
    command.args(["gpu", "emulate"]).args(arguments);
    if !exhaustive() {
        // With one thread, the crates are those that cargo compiles for the test of a bundle.
        command.env("RAYON_NUM_THREADS", "1").arg("--sample=1");
    }
    let summary = succeeds(&mut command);
    assert_eq!(files_in(folder.path()).len(), 0, "it writes no results");
    for line in summary.lines().filter(|line| line.starts_with("Skipped")) {
        let is_expected = REASONS_TO_SKIP.iter().any(|reason| line.contains(reason));
        assert!(is_expected, "{summary}");
    }
    let totals = Regex::new(r"(\d+) passed, .* 0 failed\. Caught (\d+) planted").unwrap();
    let (_, counts) = totals.captures(&summary).expect(&summary).extract();
    counts.map(|count| count.parse().unwrap())
}

#[test]
fn the_wrappers_the_layouts_and_ordinary_rust_pass_on_the_runner() {
    let [passed, caught] = emulate(&[]);
    assert!(passed > 270 && caught > 5, "{passed} and {caught}");
}

#[test]
fn statements_give_the_values_of_eval_on_the_runner() {
    let [passed, caught] = emulate(&["--values", "--seed=94"]);
    assert!(passed > 130 && caught == 1, "{passed} and {caught}");
}

#[test]
fn a_run_on_the_cpu_cannot_be_recorded() {
    let folder = tempdir().unwrap();
    let run = EmulatedRun {
        target: "sm_90a".parse().unwrap(),
        tally: Tally::default(),
    };
    write_json(&folder.path().join(RESULTS), &run).unwrap();
    assert_has(
        &fails(ptxgen(folder.path()).args(["gpu", "record", RESULTS])),
        &["not what a bundle's `run` writes"],
    );
}

/// Runs one case, whose kernel has this body. The kernel should store 111, 222 and 333 at `%a`.
fn tally_of(folder: &Path, kind: CaseKind, body: &str) -> Tally {
    let module = format!(
        ".version 8.7 .target sm_90a .address_size 64
        .entry shared_arrays(.param .u64 a) {{ .reg .b64 %a; .reg .b32 %r; ld.param.u64 %a, [a]; {body} }}"
    );
    fs::write(folder.join("k.ptx"), module).unwrap();
    let case = Case {
        kind,
        kernel: KernelPath {
            cubin: "k.cubin.gz".to_owned(),
            name: "shared_arrays".to_owned(),
        },
        ..Case::default()
    };
    let suite = Suite {
        cases: vec![case],
        ..Suite::default()
    };
    let emulation = Emulation {
        suite: &suite,
        tiles: &[],
        folder,
        seed: 0,
    };
    emulation.run(&|_| ())
}

#[test]
fn a_wrong_result_and_a_fault_fail_and_what_the_runner_lacks_is_skipped() {
    let folder = tempdir().unwrap();
    let run = |body: &str| tally_of(folder.path(), CaseKind::Ordinary, body);
    let right = "st.global.v2.u32 [%a], {111, 222}; st.global.u32 [%a+8], 333;";
    assert_eq!(run(right).passed, 1);
    assert_has(&run("").failures[0].reason, &["hold [0, 0, 0]"]);
    let overrun = run(&format!("{right} st.global.u32 [%a+12], 0;"));
    assert_has(&overrun.failures[0].reason, &["`st.global.u32` at line 2"]);

    let skipped = |reason: &str| Tally {
        skipped: [(reason.to_owned(), 1)].into(),
        ..Tally::default()
    };
    let query = run(&format!("{right} txq.width.b32 %r, [%a];"));
    let reason = "`txq.width.b32` cannot be run: the runner has no textures.";
    assert_eq!(query, skipped(reason));
    let benchmark = CaseKind::Benchmark(Default::default());
    let timed = tally_of(folder.path(), benchmark, right);
    assert_eq!(timed, skipped("The runner models no timing."));
}
