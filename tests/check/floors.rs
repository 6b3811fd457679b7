//! The floors of a module against ptxas. nvcc's modules are compiled here; `modules/README.md` says how the others were.

use std::fs;
use std::path::Path;
use std::process::Command;

use rayon::prelude::*;
use regex::Regex;
use serde_json::Value;
use tempfile::tempdir;

use crate::support::*;

fn check(path: &Path) -> Value {
    json_lines(ptxgen(root()).args(["check", "--format=json"]).arg(path)).remove(0)
}

/// On each target, ptxas must take the module at the floor and not below it; or not at all.
fn agrees_with_ptxas(path: &Path) {
    let (report, text) = (check(path), fs::read_to_string(path).unwrap());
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
    let (folder, modules) = (tempdir().unwrap(), root().join("tests/check/modules"));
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
