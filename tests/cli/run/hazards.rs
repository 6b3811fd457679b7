//! What `run` says of hazards, and the flags that choose among them. The runner's own tests cover what it finds.

use std::fs;

use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{answer, folder_with, module, numpy, run};
use crate::support::*;

const TWO_WARPS: &str = "--grid 1 --block 64";

/// Thread 0 writes `slot` on line 12, and thread 32 reads it on line 13. A comment may follow each.
fn racing([after_write, after_read]: [&str; 2]) -> TempDir {
    let body = format!(
        ".shared .align 4 .u32 slot; ld.param.u64 %d0, [out]; setp.eq.u32 %p0, %t, 0; setp.eq.u32 %p1, %t, 32;
        @%p0 st.shared.u32 [slot], 1; bar.sync 0;
        .loc 1 7 3 @%p0 st.shared.u32 [slot], 5; {after_write}
        .loc 1 9 3 @%p1 ld.shared.u32 %r0, [slot]; {after_read}
        @%p1 st.global.u32 [%d0], 42;"
    );
    folder_with(&(module("", ".param .u64 out", &body) + ".file 1 \"a\u{1b}[2Jb.cu\"\n"))
}

/// The severity and the code of each diagnostic, and whether the run succeeded.
fn verdict(folder: &TempDir, line: &str) -> (Vec<String>, bool) {
    let answer = answer(folder, line);
    let words = |it: &Value| format!("{} {}", it["severity"], it["code"]).replace('"', "");
    let diagnostics = answer["diagnostics"].as_array().unwrap().iter().map(words);
    let status = run(folder, line).output().unwrap().status;
    (diagnostics.collect(), status.success())
}

#[test]
fn each_faulty_module_gives_its_code_and_its_twin_gives_the_right_values() {
    let counting = |from: u32| format!("buffer:u32:{}", (from..from + 256).join(","));
    let inputs = tempfile::tempdir().unwrap();
    numpy(
        inputs.path(),
        "np.save('in', np.arange(256, dtype='u4').reshape(8, 32))",
    );
    let map = format!("tensormap:{}/in.npy,box=8x32", inputs.path().display());
    let (from_0, from_1) = (counting(0), counting(1));
    for (name, code, launch, input, element, first_values) in [
        (
            "expect-tx-too-large",
            "deadlock",
            "--grid 1 --block 128",
            &*from_0,
            "u32",
            "0 1 2",
        ),
        (
            "peer-block-exits-early",
            "mbarrier",
            "--grid 2 --block 32",
            "0",
            "u32",
            "42 42 42",
        ),
        (
            "store-without-proxy-fence",
            "proxy",
            "--grid 1 --block 128",
            "0",
            "u32",
            "1 2 3",
        ),
        (
            "tensor-copy-misaligned",
            "address",
            "--grid 1 --block 256",
            &map,
            "u32",
            "0 1 2",
        ),
        (
            "tile-reused-before-wgmma-wait",
            "in-flight",
            "--grid 1 --block 128",
            "0",
            "f32",
            "16.0 16.0 16.0",
        ),
        (
            "wait-before-commit",
            "in-flight",
            "--grid 1 --block 128",
            &from_1,
            "u32",
            "1 2 3",
        ),
    ] {
        let [faulty, fixed] = ["", "-fixed"].map(|suffix| {
            let path = root().join(format!("tests/cli/run/hazards/{name}{suffix}.ptx"));
            folder_with(&fs::read_to_string(path).unwrap())
        });
        let output = format!("out=buffer:{element}:{}", ["77"; 256].join(","));
        for seed in 0..2 {
            let line = format!("{launch} --seed {seed} -- {input} {output}");
            let (found, is_success) = verdict(&faulty, &line);
            assert!(
                found.contains(&format!("error {code}")),
                "{name}: {found:?}"
            );
            assert!(!is_success, "{name}");
            assert_eq!(answer(&fixed, &line)["diagnostics"], json!([]), "{name}");
            let printed = succeeds(&mut run(&fixed, &line));
            assert_has(&printed, &[&format!("[0] {first_values}")]);
        }
    }
}

#[test]
fn a_hazard_has_both_accesses_and_the_cure_and_the_buffers_are_still_written() {
    let folder = racing(["", ""]);
    let line = format!("{TWO_WARPS} -- y=zeros:u32:1");
    let diagnostic = answer(&folder, &line)["diagnostics"][0].take();
    let source = |line: u32| json!([{"file": "a\u{1b}[2Jb.cu", "line": line, "column": 3}]);
    for (field, main, other) in [
        ("action", json!("read"), json!("write")),
        ("block", json!([0, 0, 0]), json!([0, 0, 0])),
        ("thread", json!([32, 0, 0]), json!([0, 0, 0])),
        ("line", json!(13), json!(12)),
        ("spelling", json!("ld.shared.u32"), json!("st.shared.u32")),
        ("function", json!("k"), json!("k")),
        ("source", source(9), source(7)),
    ] {
        assert_eq!(diagnostic[field], main, "{field}");
        assert_eq!(diagnostic["other"][field], other, "{field}");
    }
    let [message, problem, cure] =
        ["message", "problem", "cure"].map(|it| diagnostic[it].as_str().unwrap());
    assert_has(problem, &["`slot`"]);
    assert_has(cure, &["`bar"]);
    let parts = [
        problem,
        "read at `ld.shared.u32`: block 0,0,0, thread 32,0,0, line 13, from a\\u{1b}[2Jb.cu:9",
        "write at `st.shared.u32`: block 0,0,0, thread 0,0,0, line 12, from a\\u{1b}[2Jb.cu:7",
        cure,
    ];
    assert_has(message, &parts);
    assert!(!message.contains('\n'));

    let output = run(&folder, &line).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(
        output.stdout,
        b"y: u32[1], 1 of 1 element changed\n  [0] 42\n"
    );
    let printed = text_of(&output);
    assert_has(&printed, &parts);
    assert_has(&printed, &["k.ptx:13:25: error:", "[race]"]);
    assert!(!printed.contains('\u{1b}'));

    let printed = fails(&mut run(&folder, &format!("--out out {line}")));
    assert_has(&printed, &["Wrote out/y.npy"]);
    let written = fs::read(folder.path().join("out/y.npy")).unwrap();
    assert!(written.ends_with(&42u32.to_le_bytes()));
}

#[test]
fn flags_and_comments_choose_the_hazards() {
    const ALLOW: &str = "// ptxgen: allow(race)";
    for (comments, flags, is_reported) in [
        (["", ""], "", true),
        (["", ""], "--allow proxy", true),
        (["", ""], "--allow proxy,race", false),
        (["", ""], "--allow race --allow in-flight", false),
        (["", ""], "--no-hazards", false),
        (["", ""], "--no-hazards --deny race", false),
        ([ALLOW, ""], "", false),
        (["", ALLOW], "", false),
        (["", "// ptxgen: allow(proxy)"], "", true),
    ] {
        let line = format!("{TWO_WARPS} {flags} -- zeros:u32:1");
        let expected = Vec::from_iter(is_reported.then(|| "error race".to_owned()));
        let found = verdict(&racing(comments), &line);
        assert_eq!(found, (expected, !is_reported), "{comments:?} {flags}");
    }
    for (flags, words) in [
        ("--allow rase", "race"),
        ("--allow race --deny race", "both --allow and --deny"),
    ] {
        assert_has(&fails(&mut run(&racing(["", ""]), flags)), &[words]);
    }
}

#[test]
fn a_tolerated_hazard_is_a_note_unless_it_is_denied() {
    let body = "ld.param.u64 %d0, [out]; st.global.u32 [%d0], 1;";
    let folder = folder_with(&module("", ".param .u64 out", body));
    let with = |flags: &str| verdict(&folder, &format!("{TWO_WARPS} {flags} -- zeros:u32:1"));
    assert_eq!(with(""), (vec!["note race".into()], true));
    assert_eq!(with("--deny race"), (vec!["error race".into()], false));
    assert_eq!(with("--allow race"), (vec![], true));
}

#[test]
fn a_fault_that_stops_the_launch_comes_first_and_cannot_be_allowed() {
    let folder = racing(["", "bar.sync 0; trap;"]);
    let line = format!("{TWO_WARPS} --allow trap --out out -- zeros:u32:1");
    let expected = vec!["error trap".into(), "error race".into()];
    assert_eq!(verdict(&folder, &line), (expected, false));
    let printed = fails(&mut run(&folder, &line));
    assert_has(
        &printed,
        &["--allow trap does not apply", "[trap]", "[race]"],
    );
    assert!(!folder.path().join("out").exists());
}

#[test]
fn a_launch_does_not_repeat_the_warnings_of_check() {
    let path = root().join("tests/cli/run/hazards/store-without-proxy-fence.ptx");
    let folder = folder_with(&fs::read_to_string(path).unwrap());
    let with = |flags: &str| {
        verdict(
            &folder,
            &format!("--grid 1 --block 128 {flags} -- 0 zeros:u32:128"),
        )
    };
    assert_eq!(with("--deny proxy"), (vec!["error proxy".into()], false));
    assert_eq!(with("--deny proxy --no-hazards"), (vec![], true));
}

#[test]
fn the_text_folds_hazards_with_one_cause_and_is_bounded() {
    // Thread 0 writes, and thread 32 reads each of 40 words. Each statement has a line of its own.
    let printed_for = |write: fn(u32) -> String, read: fn(u32) -> String| {
        let start =
            ".shared .align 4 .u32 tile[40]; setp.eq.u32 %p0, %t, 0; setp.eq.u32 %p1, %t, 32;";
        let statements = (0..40).map(write).chain((0..40).map(read)).join("\n");
        let text = module("", "", &format!("{start}\n{statements}")) + ".file 1 \"k.cu\"\n";
        let folder = folder_with(&text);
        assert_eq!(verdict(&folder, TWO_WARPS).0.len(), 40);
        fails(&mut run(&folder, TWO_WARPS))
    };
    fn write(word: u32) -> String {
        format!("@%p0 st.shared.u32 [tile+{}], 1;", 4 * word)
    }
    fn read(word: u32) -> String {
        format!("@%p1 ld.shared.u32 %r0, [tile+{}];", 4 * word)
    }
    let with_sources = printed_for(
        |word| format!(".loc 1 3 1 {}", write(word)),
        |word| format!(".loc 1 5 1 {}", read(word)),
    );
    let with_one_write = printed_for(write, |_| read(0));
    for printed in [with_sources, with_one_write] {
        assert_eq!(printed.matches("[race]").count(), 1, "{printed}");
        assert_has(
            &printed,
            &["(and in 39 more places)", "also at lines 52, 53,"],
        );
    }
    let unrelated = printed_for(write, read);
    assert_eq!(unrelated.matches("[race]").count(), 5, "{unrelated}");
    assert_has(&unrelated, &["--format json lists 35 more hazards"]);
}
