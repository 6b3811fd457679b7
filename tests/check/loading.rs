//! A module is checked as it is written: its header against the target and the CUDA release.

use itertools::{Itertools, iproduct};
use ptxgen_isa_model::Target;
use ptxgen_ptxas::Arch;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::oracle::*;
use crate::support::*;

fn module(version: &str, target: &str, body: &str) -> String {
    format!(
        ".version {version}\n.target {target}\n.address_size 64\n.visible .entry k() {{ {body} ret; }}\n"
    )
}

fn report(name: &str, text: &str, flags: &str) -> Value {
    check_all(&[(name, text)], &flags.split_whitespace().collect_vec()).remove(0)
}

/// Returns the messages of the errors, a line each.
fn faults(text: &str, flags: &str) -> String {
    errors(&report("k.ptx", text, flags))
        .map(message)
        .join("\n")
}

fn targets() -> Vec<Target> {
    ISA.manual.targets.iter().map(|info| info.target).collect()
}

fn targets_with_errors(report: &Value) -> Vec<Target> {
    let lists = errors(report).map(|error| error["targets"].as_array().unwrap());
    let names = lists.flatten().map(|name| name.as_str().unwrap());
    names.map(|name| name.parse().unwrap()).collect()
}

#[test]
fn a_module_passes_for_the_architectures_that_ptxas_compiles_it_for() {
    let mut architectures = targets();
    architectures.retain(|&it| PTXAS.architecture(it, &ISA.manual.targets) == Some(it));
    let file = |it: &Target| (format!("{it}.ptx"), module("9.4", &it.to_string(), ""));
    let written = targets().into_iter().filter(|it| it.number >= 70);
    let files = written.map(|it| file(&it)).collect_vec();
    let flag = format!("--target={}", architectures.iter().join(","));
    let reports = check_all(&files, &[&flag]);
    let mut pairs = iproduct!(files.iter().zip(&reports), architectures).collect_vec();
    assert!(pairs.len() > 700);
    if !exhaustive() {
        fastrand::Rng::with_seed(94).shuffle(&mut pairs);
        pairs.truncate(pairs.len() / 3);
    }
    pairs.par_iter().for_each(|&(((name, text), report), it)| {
        assert_eq!(
            !targets_with_errors(report).contains(&it),
            PTXAS.run(text, Arch::Real(it), &[]).unwrap().is_success(),
            "{name} for {it}"
        );
    });
}

#[test]
fn a_cuda_release_has_the_targets_that_its_ptxas_lists() {
    // From `ptxas --help` of each release.
    let old = "50 52 53 60 61 62 70 72 75 80 86 87";
    let newer = "100 100f 100a 103 103f 103a 120 120f 120a 121 121f 121a";
    let thirteen = format!("75 80 86 87 88 89 90 90a 110 110f 110a {newer}");
    for (cuda, listed) in [
        ("11.7", format!("35 37 {old}")),
        ("118", format!("35 37 {old} 89 90")),
        ("12.6", format!("{old} 89 90 90a")),
        (
            "12.8",
            format!("{old} 89 90 90a 100 100a 101 101a 120 120a"),
        ),
        ("12.9", format!("{old} 89 90 90a 101 101f 101a {newer}")),
        ("13.0", thirteen.clone()),
        ("13.4", format!("{thirteen} 107 107f 107a")),
    ] {
        let listed = listed.split(' ').map(|it| it.parse::<Target>().unwrap());
        let listed = listed.sorted().collect_vec();
        let flags = format!("--cuda {cuda} --target {}", targets().iter().join(","));
        for (name, text) in [
            ("k.ptx", module("7.0", "sm_20", "")),
            ("a.cu", "void f() { asm(\"exit;\"); }".to_owned()),
        ] {
            let lacking = targets_with_errors(&report(name, &text, &flags));
            let mut passing = targets();
            passing.retain(|it| !lacking.contains(it));
            assert_eq!(passing, listed, "{name} with CUDA {cuda}");
        }
    }
}

#[test]
fn a_version_far_past_the_data_is_an_error_and_the_next_one_is_not() {
    for flags in ["", "--cuda 13.9"] {
        let faults_of = |version| faults(&module(version, "sm_90", ""), flags);
        assert_has(&faults_of("80.0"), &["there is no PTX 80.0"]);
        assert_eq!(faults_of("10.0"), "");
    }
}

#[test]
fn a_header_that_cannot_load_is_an_error_unless_it_is_replaced() {
    for (version, target, flags, words) in [
        ("8.8", "sm_90a", "--target 5090", "only for sm_90a"),
        ("8.8", "sm_90a", "--target sm_90", "the GPU's name"),
        ("8.8", "sm_100", "--target A100", "and later"),
        ("9.0", "sm_80", "--target H100 --cuda 12.8", "up to 8.7"),
        ("9.0", "sm_80", "--cuda 118", "CUDA 11.8"),
        ("9.0", "sm_80", "--ptx 8.7", "up to 8.7"),
        ("80.0", "sm_90", "--cuda 12.8", "there is no PTX 80.0"),
        ("7.0", "sm_90", "--target sm_90", "needs PTX 7.8"),
        ("8.8", "sm_999", "--target sm_90", "sm_999"),
        ("9.9", "sm_130", "--target A100", "sm_130 and later"),
        ("9.9", "sm_104a", "--target 5090", "only for sm_104a"),
        ("8.8", "sm_103", "--target Thor --cuda 12.9", "sm_101a"),
    ] {
        let text = module(version, target, "");
        assert_has(&faults(&text, flags), &[words]);
        assert_eq!(faults(&text, &format!("{flags} --retarget")), "", "{flags}");
    }
}

#[test]
fn a_gpu_loads_every_target_that_it_has_the_features_of() {
    for (version, target, flags) in [
        ("8.0", "sm_90a", "--target H100"),
        ("8.8", "sm_100f", "--target B300"),
        ("7.0", "sm_80", "--target 5090 --ptx 7.0"),
        ("7.8", "sm_90", "--target H100 --cuda 11.8"),
        ("8.8", "sm_101a", "--target Thor --cuda 12.9"),
        ("8.8", "sm_101a", "--target Thor --cuda 13.0"),
        ("8.8", "sm_101a", "--cuda 13.0"),
        ("6.0", "sm_70", "--target H100 --cuda 13.0"),
        ("6.0", "sm_70", "--cuda 13.0"),
        ("9.6", "sm_130", "--cuda 13.6"),
    ] {
        assert_eq!(faults(&module(version, target, ""), flags), "", "{flags}");
    }
}

#[test]
fn statements_follow_the_header_and_limits_follow_the_architecture() {
    let array = ".shared .b32 s[25000]; .reg .b32 r; ld.volatile.shared.u32 r, [s];";
    let sink = ".reg .b32 r; .reg .f32 f;
        mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {_,f,f,f}, {r,r,r,r}, {r,r}, {f,f,f,f};";
    let shuffle = ".reg .b32 r; shfl.up.b32 r, r, 1, 1;";
    for (version, written, body, asked, passes) in [
        ("8.8", "sm_90", "wgmma.fence.sync.aligned;", "sm_90a", false),
        (
            "8.8",
            "sm_100f",
            "tcgen05.fence::after_thread_sync;",
            "sm_103",
            true,
        ),
        ("7.0", "sm_80", "griddepcontrol.wait;", "sm_90", false),
        ("8.0", "sm_60", shuffle, "sm_80", true),
        ("8.8", "sm_90", array, "sm_90a", true),
        ("8.8", "sm_90", array, "sm_100", false),
        ("8.8", "sm_89", sink, "sm_90", false),
        ("8.8", "sm_90", sink, "sm_120", true),
    ] {
        let text = module(version, written, body);
        let theirs = PTXAS.run(&text, Arch::Real(asked.parse().unwrap()), &[]);
        let ours = faults(&text, &format!("--target {asked}"));
        assert_eq!(
            [ours.is_empty(), theirs.unwrap().is_success()],
            [passes; 2],
            "{text} for {asked}: {ours}"
        );
    }
}

#[test]
fn a_gpu_gives_a_module_without_a_suffix_the_limits_of_its_own_target() {
    // An H100's driver loaded this module.
    let array = ".shared .b32 s[15000]; .reg .b32 r; ld.volatile.shared.u32 r, [s];";
    assert_eq!(faults(&module("8.7", "sm_90", array), "--target H100"), "");
}

#[test]
fn a_mistyped_version_does_not_excuse_misspellings_from_a_known_release() {
    let text = module("80.0", "sm_90", "addd.s32 1;");
    let found = summary(&report("k.ptx", &text, "--cuda 12.8"));
    assert_eq!(found, ["1:10 error unavailable", "4:23 error spelling"]);
}

#[test]
fn characters_outside_ascii_are_errors_where_ptxas_refuses_them() {
    let marked = format!("\u{feff}{}", module("8.0", "sm_90", ""));
    assert!(!assemble(&marked, architecture(&marked)).is_success());
    assert_has(&faults(&marked, ""), &["byte-order mark"]);
    // ptxas 13.0.88 refuses this comment, and 13.1.115 takes it.
    let commented = module("8.0", "sm_90", "/* é */");
    let found =
        ["--cuda 13.0", "--cuda 13.1", ""].map(|flags| faults(&commented, flags).is_empty());
    assert_eq!(json!(found), json!([false, true, true]));
}

#[test]
fn every_command_reads_a_cuda_release_in_the_same_way() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.ptx"), module("8.0", "sm_90", "")).unwrap();
    let command = |line: &str| {
        let mut command = ptxgen(folder.path());
        command.args(line.split(' '));
        command
    };
    for start in ["check k.ptx", "query --count", "emit json --opcode redux"] {
        for (release, words) in [
            ("11.9", "nearest: 11.8, 12.0"),
            ("8.7", "--ptx"),
            ("99", "not a CUDA release"),
            ("118.0", "not a CUDA release"),
            ("13.0 --target V100", "CUDA 13.0 has no sm_70"),
            ("12.9 --target sm_110a", "calls that target sm_101a"),
        ] {
            let line = format!("{start} --cuda {release}");
            assert_has(&fails(&mut command(&line)), &[words]);
        }
        let newer = command(&format!("{start} --cuda 14.0")).output().unwrap();
        let said = String::from_utf8_lossy(&newer.stderr);
        assert!(newer.status.success(), "{said}");
        assert_eq!(said.matches("newer than this data").count(), 1, "{start}");
    }
    let count = |flags: &str| succeeds(&mut command(&format!("query --count {flags}")));
    assert_eq!(count("--cuda 118"), count("--ptx 7.8"));
    assert_eq!(
        count("--target Thor --cuda 12.9"),
        count("--target sm_101a --ptx 8.8")
    );
}
