//! `ptxgen run`. NumPy writes the inputs and reads the results.

mod arguments;
mod faults;
mod files;
mod hazards;
mod profile;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::*;

/// A module whose kernel `k` has some registers, and its thread's number in `%t`. Its body starts on line 10.
fn module(declarations: &str, parameters: &str, body: &str) -> String {
    format!(
        ".version 8.7\n.target sm_90a\n.address_size 64\n{declarations}\n.visible .entry k({parameters})\n{{
        .reg .pred %p<4>; .reg .b16 %h<4>;
        .reg .b32 %r<8>, %t; .reg .b64 %d<8>;
        mov.u32 %t, %tid.x;
        {body}\n}}\n"
    )
}

/// A folder with `k.ptx`.
fn folder_with(module: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("k.ptx"), module).unwrap();
    folder
}

/// Runs `k.ptx`, on one thread unless `line` has a `--block`.
fn run(folder: &TempDir, line: &str) -> Command {
    let mut command = ptxgen(folder.path());
    command.args(["run", "k.ptx"]);
    if !line.contains("--block") {
        command.args(["--grid", "1", "--block", "1"]);
    }
    command.args(line.split_whitespace());
    command
}

/// The one object that `--format json` prints.
#[track_caller]
fn answer(folder: &TempDir, line: &str) -> Value {
    let mut command = run(folder, &format!("--format json {line}"));
    let objects: Result<[Value; 1], _> = json_lines(&mut command).try_into();
    let [object] = objects.unwrap_or_else(|_| panic!("{}", text_of(&command.output().unwrap())));
    object
}

#[track_caller]
fn numpy(folder: &Path, program: &str) {
    let packages = ["numpy", "ml-dtypes"].map(|name| root().join(".tools").join(name));
    assert!(packages[0].exists(), "run scripts/fetch-tools --all");
    let program = format!("import numpy as np, ml_dtypes\n{program}");
    let mut python = Command::new("python3");
    python.env("PYTHONPATH", std::env::join_paths(packages).unwrap());
    succeeds(python.current_dir(folder).args(["-c", &program]));
}

#[test]
fn a_module_from_nvcc_runs_quietly_and_gives_what_numpy_does() {
    let folder = tempfile::tempdir().unwrap();
    let source = r#"
        namespace lib {
        __constant__ float weights[4];
        __device__ unsigned calls = 10;
        struct Span { float *data; char flag; struct { short start; double scale; } inner; int4 steps; };
        template <class T> __global__ void scale(Span span, T shift, bool negate) {
            int i = threadIdx.x;
            float value = span.data[i + span.inner.start] * (float)span.inner.scale + shift + weights[i % 4];
            span.data[i + span.inner.start] = (negate ? -value : value) + span.flag + span.steps.w;
            if (atomicAdd(&calls, 1) == 10) printf("first\t\033[31m%d\n", span.steps.x);
        }
        template __global__ void scale<int>(Span, int, bool);
        __global__ void other() {}
        }"#;
    fs::write(folder.path().join("k.cu"), source).unwrap();
    let mut nvcc = Command::new(tool("nvcc"));
    succeeds(nvcc.current_dir(&folder).args(["-ptx", "k.cu"]));
    numpy(
        folder.path(),
        "np.save('x', np.arange(10, dtype='f4')); np.save('w', np.float32([1, 2, 4, 8]))",
    );
    let launch = "--grid 1 --block 8 --set weights=w.npy --get lib::calls";
    let arguments = "-- [ x.npy u8:3 [ s16:2 f64:0.5 ] align:16 s32:7,0,0,100 ] -5 true";
    let line = format!("--kernel scale {launch} --out out {arguments}");
    let output = run(&folder, &line).output().unwrap();
    assert_eq!(
        text_of(&output),
        "first\t\\u{1b}[31m7\nWrote out/x.npy, out/lib::calls.npy\n"
    );
    numpy(
        folder.path(),
        "x = np.load('x.npy'); x[2:] = -(x[2:] * 0.5 - 5 + np.tile([1, 2, 4, 8], 2)) + 103
assert (np.load('out/x.npy') == x).all() and np.load('out/lib::calls.npy') == 18",
    );
    let json = answer(&folder, &line);
    assert_eq!(json["diagnostics"], serde_json::json!([]));
    assert_eq!(json["output"], "first\t\u{1b}[31m7\n");
    assert_eq!(json["buffers"][0]["changed"], 8);

    for (flags, words) in [
        ("", "2 kernels, so name one with --kernel: _ZN3lib"),
        ("--kernel scael", "did you mean `scale`"),
        ("--kernel other --get call", "did you mean `calls`"),
        ("--kernel other --set weights=f64:1,2,3", "has 16 bytes"),
        ("--kernel scale -- 1", "1: .align 16 .b8 _ZN3lib"),
    ] {
        assert_has(&fails(&mut run(&folder, flags)), &[words]);
    }
}

#[test]
fn a_module_is_checked_first_and_its_warnings_are_not_shown() {
    let folder = folder_with(&module("", "", "add.s32 %r0, %d0, 1;"));
    let printed = fails(&mut run(&folder, ""));
    assert_has(&printed, &["k.ptx:10:9: error:", "[operands]"]);
    let checked = json_lines(ptxgen(folder.path()).args(["check", "k.ptx", "--format", "json"]));
    let refusal = answer(&folder, "");
    assert_eq!(refusal["diagnostics"], checked[0]["diagnostics"]);
    assert_eq!(refusal["kernel"], Value::Null);

    let newer = module("", "", "ret; newer.b32 %r0;").replace("8.7", "10.0");
    let folder = folder_with(&newer.replace('\n', "\r\n"));
    let checked = succeeds(ptxgen(folder.path()).args(["check", "k.ptx"]));
    assert_has(&checked, &["warning"]);
    let mut from_stdin = ptxgen(folder.path());
    from_stdin.args(["run", "-", "--grid", "1", "--block", "1"]);
    from_stdin.stdin(fs::File::open(folder.path().join("k.ptx")).unwrap());
    let output = from_stdin.output().unwrap();
    assert!(output.status.success());
    assert_eq!(text_of(&output), "No buffer changed.\n");
}

#[test]
fn a_refused_launch_gives_its_reason_and_no_object() {
    let folder = folder_with(&module("", ".param .u64 p", ""));
    for (line, words) in [
        ("--grid 1 --block 32,33 -- 0", "1056 threads"),
        ("--grid 1,0 --block 1 -- 0", "size in y is 0"),
        ("--grid 3 --block 1 --cluster 2 -- 0", "a multiple of"),
        ("--grid 1,1,1,1 --block 1 -- 0", "one to three"),
        ("--shared 228K -- 0", "233472 of dynamic"),
        ("--grid 2000000,2000 --block 1 -- 0", "--max-steps raises"),
        ("-- zeros:f32:1000000x1000000", "--max-memory raises"),
        ("--max-memory 1M -- zeros:u8:1048577", "--max-memory raises"),
        ("-- 0 --seed 1", "a flag must stand before `--`"),
    ] {
        let mut command = run(&folder, &format!("--format json --out out {line}"));
        assert_has(&fails(&mut command), &[words]);
        assert!(command.output().unwrap().stdout.is_empty(), "{line}");
    }
    assert!(!folder.path().join("out").exists());
}

#[test]
fn a_seed_gives_one_order_on_any_number_of_cores() {
    let body = "ld.param.u64 %d0, [order]; mov.u32 %r0, %ctaid.x; mad.lo.u32 %r0, %r0, 64, %t;
        and.b32 %r1, %t, 31; setp.ne.u32 %p0, %r1, 0; @%p0 ret;
        atom.global.add.u32 %r1, [%d0], 1; mad.wide.u32 %d0, %r1, 4, %d0; st.global.u32 [%d0+4], %r0;";
    let folder = folder_with(&module("", ".param .u64 order", body));
    let order = |seed: u32, cores: &str| {
        let line = format!("--grid 8 --block 64 --seed {seed} -- zeros:u32:17");
        succeeds(run(&folder, &line).env("RAYON_NUM_THREADS", cores))
    };
    assert_has(&order(0, "2"), &["[0] 16 0 32 64 96 128"]);
    assert_eq!(order(1, "1"), order(1, "3"));
    assert_ne!(order(1, "2"), order(2, "2"));
}
