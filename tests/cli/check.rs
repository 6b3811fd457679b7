//! `check` against ptxas. nvcc's modules are compiled here; `modules/README.md` says how the others were.

use std::fs;
use std::path::Path;
use std::process::Command;

use rayon::prelude::*;
use regex::Regex;
use serde_json::Value;
use tempfile::tempdir;

use crate::support::*;

fn check(path: &Path, args: &[&str]) -> Value {
    json_lines(
        ptxgen(root())
            .args(["check", "--format=json"])
            .arg(path)
            .args(args),
    )
    .remove(0)
}

/// On each target, ptxas must take the module at the floor and not below it; or not at all.
fn agrees_with_ptxas(path: &Path) {
    let (report, text) = (check(path, &[]), fs::read_to_string(path).unwrap());
    let errors = report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|diagnostic| diagnostic["severity"] == "error");
    assert!(
        errors.count() == 0 && report["unknown"] == serde_json::json!([]),
        "{path:?}: {}",
        report["diagnostics"]
    );
    let header = Regex::new(r"\.version \S+\s+\.target \w+").unwrap();
    ["75", "80", "89", "90", "90a", "100a", "103a", "120"]
        .into_par_iter()
        .for_each(|target| {
            let takes = |version: &str| {
                let file = tempfile::NamedTempFile::with_suffix(".ptx").unwrap();
                fs::write(
                    &file,
                    &*header.replace(&text, format!(".version {version}\n.target sm_{target}")),
                )
                .unwrap();
                Command::new(tool("ptxas"))
                    .arg(format!("-arch=compute_{target}"))
                    .arg(file.path())
                    .output()
                    .unwrap()
                    .status
                    .success()
            };
            let floor = report["floors"][format!("sm_{target}")].as_str();
            let below = ISA
                .manual
                .versions()
                .rfind(|version| floor.is_none_or(|floor| *version < floor.parse().unwrap()))
                .unwrap();
            assert!(
                floor.is_none_or(takes) && !takes(&below.to_string()),
                "{path:?} on {target}: {floor:?}"
            );
        });
}

#[test]
fn the_floors_of_compilers_modules_are_ptxas_s() {
    let (folder, modules) = (tempdir().unwrap(), root().join("tests/cli/modules"));
    for (source, flags) in [
        ("everyday", "-arch=sm_75"),
        ("everyday", "-arch=sm_80 -G"),
        ("tiles", "-arch=sm_90 -lineinfo"),
    ] {
        let out = folder.path().join("module.ptx");
        let mut nvcc = Command::new(tool("nvcc"));
        succeeds(
            nvcc.args(["-ptx", "-std=c++17"])
                .args(flags.split(' '))
                .arg(modules.join(source).with_extension("cu"))
                .arg("-o")
                .arg(&out),
        );
        agrees_with_ptxas(&out);
    }
    for name in [
        "llvm-sm_70",
        "rustc-sm_80",
        "triton-sm_90a",
        "triton-sm_100a",
    ] {
        agrees_with_ptxas(&modules.join(name).with_extension("ptx"));
    }
}

#[test]
fn a_constant_s_value_can_raise_a_floor() {
    let folder = tempdir().unwrap();
    let values = [
        ("swizzle_mode", 3),
        ("swizzle_mode", 4),
        ("elemtype", 12),
        ("elemtype", 13),
    ];
    for (space, (field, value)) in ["", ".global", ".shared::cta"]
        .into_iter()
        .flat_map(|space| values.map(|field_value| (space, field_value)))
    {
        let path = folder.path().join(format!("{field}-{value}.ptx"));
        let statement = format!("tensormap.replace.tile.{field}{space}.b1024.b32 [d], {value};");
        let header = ".version 9.4\n.target sm_103a\n.address_size 64";
        fs::write(
            &path,
            format!("{header}\n.entry k() {{\n.reg .b64 d;\n{statement}\n}}\n"),
        )
        .unwrap();
        agrees_with_ptxas(&path);
    }
}

const MODULE: &str =
    ".version 8.0\n.target sm_90\n.address_size 64\n.entry k() {\n.reg .b32 r<9>; .reg .b64 d; .reg .b16 h;
  mma.sync.aligned.m8n8k32.row.col.s32.s4.s4.s32 {r0,r1}, {r2}, {r3}, {r0,r1};
  stir.u32 r0;\n  mov.u32 r0, %aggr_smem_size;\n  wgmma.fence.sync.aligned;
  st.global.v8.b16 [d], {h,h,h,h,h,h,h,h};\n  add.s32 r0, r1;\n}\n";

#[test]
fn each_kind_of_diagnostic_has_its_line_and_column_however_the_file_was_saved() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("k.ptx");
    for text in [
        MODULE.to_owned(),
        format!("\u{feff}{}\0", MODULE.replace('\n', "\r\n")),
    ] {
        fs::write(&path, text).unwrap();
        let report = check(&path, &[]);
        let found = report["diagnostics"].as_array().unwrap().iter();
        let found: Vec<_> = found
            .map(|diagnostic| {
                format!(
                    "{}:{} {} {}",
                    diagnostic["line"],
                    diagnostic["column"],
                    diagnostic["severity"],
                    diagnostic["code"]
                )
                .replace('"', "")
            })
            .collect();
        let wanted = [
            "6:3 warning emulated",
            "7:3 warning unknown",
            "8:15 error unavailable",
            "9:3 error unavailable",
            "10:3 error forbidden",
            "11:3 error operands",
        ];
        assert_eq!(
            (found, &report["unknown"][0]),
            (wanted.map(String::from).to_vec(), &"stir.u32".into())
        );
    }
    assert_has(
        &fails(ptxgen(folder.path()).args(["check", "k.ptx"])),
        &["k.ptx:9:3: error: `wgmma.fence.sync.aligned` is not on sm_90"],
    );
    fs::write(
        &path,
        MODULE.split("  st.global").next().unwrap().to_owned() + "}",
    )
    .unwrap();
    assert_has(
        &succeeds(ptxgen(folder.path()).args(["check", "k.ptx", "--target=90a", "--ptx=8.1"])),
        &["sm_90a 8.1 line 8: %aggr_smem_size"],
    );
}

#[test]
fn another_kind_of_file_is_named() {
    let folder = tempdir().unwrap();
    fs::File::create(folder.path().join("large"))
        .unwrap()
        .set_len(1 << 33)
        .unwrap();
    fs::write(folder.path().join("cubin"), b"\x7fELF\x02")
        .and(fs::write(folder.path().join("pdf"), b"%PDF-1.7"))
        .unwrap();
    assert_has(
        &fails(ptxgen(folder.path()).args(["check", "cubin", "pdf", "large"])),
        &["such as a cubin", "cuobjdump", "a PDF", "256 MiB"],
    );
}
