use std::fs;

use serde_json::json;
use tempfile::tempdir;

use crate::support::*;

#[test]
fn a_project_s_ptx_is_found_in_each_language_and_printed_in_each_format() {
    let folder = tempdir().unwrap();
    for (name, text) in [
        (
            "a.cu",
            "asm(\"redux.sync.\" \"add.s32 %0, %1, -1;\"); puts(\"exit\"); // asm(\"brev.b32\")",
        ),
        ("b.rs", "asm!(\"popc.b32 {}, {};\", \"stir.u32 {};\");"),
        ("c.py", "text = 'mov.u32 $0, %laneid;'; name = 'add.txt'"),
        ("d.jl", "@asmcall(\"wgmma.fence.sync.aligned;\")"),
        (
            "e.ptx",
            ".version 8.0\n.entry k { ld.u32.global %r1, [%rd1]; }",
        ),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let census = |format: &str| {
        succeeds(ptxgen(folder.path()).args(["census", ".", "--target=sm_80", "--format", format]))
    };
    let report: serde_json::Value = serde_json::from_str(&census("json")).unwrap();
    let used = report["sections"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|section| section["used"].as_array().unwrap());
    assert_eq!(
        json!(used.collect::<Vec<_>>()),
        json!([
            "popc.b32",
            "mov.u32",
            "ld.global.u32",
            "redux.sync.add.s32",
            "%laneid"
        ])
    );
    assert_eq!(report["unavailable"], json!(["wgmma.fence.sync.aligned"]));
    assert_eq!(
        report["unresolved"],
        json!([{ "spelling": "stir.u32", "file": "./b.rs", "line": 1, "count": 1 }])
    );
    assert_has(
        &census("table"),
        &["popc yes 1 2", "What the project lacks", "brev"],
    );
    assert_has(&census("markdown"), &["| popc | yes | 1 | 2 |"]);
    assert_has(&census("rst"), &[".. list-table::", "- popc - yes - 1 - 2"]);
    assert_has(&census("csv"), &[",popc,yes,1,2"]);
}

#[test]
fn libcudacxx_s_generated_headers_resolve() {
    let headers = cuda_home().join("include/cccl/cuda/__ptx/instructions/generated");
    let report = json_lines(
        ptxgen(root())
            .args(["census", "--format=json"])
            .arg(headers),
    )
    .remove(0);
    assert!(
        report["spellings"].as_u64() > Some(2000),
        "{}",
        report["spellings"]
    );
    assert_eq!(report["unresolved"], json!([]));
}

#[test]
fn dispositions_fail_on_an_operation_with_no_entry_and_an_entry_with_no_operation() {
    let (folder, example) = (tempdir().unwrap(), root().join("examples/census"));
    assert_has(
        &succeeds(ptxgen(&example).args(["census", "--dispositions=ptx.toml"])),
        &["planned 2", "Once sm_90"],
    );
    fs::write(
        folder.path().join("own.toml"),
        fs::read_to_string(example.join("ptx.toml"))
            .unwrap()
            .replace("redux.sync", "redux.synk"),
    )
    .unwrap();
    let faults = fails(ptxgen(folder.path()).args(["census", "--dispositions=own.toml"]));
    assert_has(
        &faults,
        &[
            "`redux.sync` has no entry",
            "`redux.synk` names no operation",
        ],
    );

    let mut dump = json!({ "!tablegen_json_version": 1, "int_nvvm_exit": { "LLVMName": "" }, "int_odd": { "LLVMName": "llvm.amdgcn.ballot" } });
    let llvm = |dump: &serde_json::Value| {
        fs::write(folder.path().join("dump.json"), dump.to_string()).unwrap();
        let mut command = ptxgen(folder.path());
        command
            .args([
                "census",
                "--llvm-intrinsics=dump.json",
                "--prefix=amdgcn",
                "--dispositions",
            ])
            .arg(example.join("amdgcn.toml"));
        command
    };
    for name in ["readlane", "readfirstlane", "workitem_id_x", "sin"] {
        dump[format!("int_amdgcn_{name}")] = json!({ "LLVMName": "" });
    }
    assert_has(&succeeds(&mut llvm(&dump)), &["4 operations", "wrapped 3"]);
    dump["int_amdgcn_workitem_count"] = json!({ "LLVMName": "" });
    assert_has(
        &fails(&mut llvm(&dump)),
        &["`llvm.amdgcn.workitem.count` has no entry"],
    );
}
