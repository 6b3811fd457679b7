//! The host's file, against rustc, clippy and the runner.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{package, source, workspace};
use crate::host_cargo;
use crate::support::*;

/// Writes a host's file in the folder `launcher`. Returns the warnings.
fn generate(workspace: &Path, file: &str, features: &str) -> Vec<String> {
    let mut command = ptxgen_with_tools(workspace);
    command.args(["build", "kernels", "--target=sm_90a", "--out=k.ptx"]);
    command.arg(format!("--host=launcher/{file}"));
    command.arg(format!("--features={features}"));
    let output = command
        .arg("--target-dir")
        .arg(scratch("build-90a"))
        .output()
        .unwrap();
    let log = text_of(&output);
    assert!(output.status.success(), "{log}");
    let warnings = log.lines().filter(|line| line.starts_with("warning"));
    warnings.map(String::from).collect()
}

/// Cargo, for a host program with the source of that name.
fn cargo(workspace: &Path, subcommand: &str, edition: u32, main: &str) -> Command {
    let rest = format!(
        "ptx-host.path = {:?}\nshared.path = \"../shared\"\nkernels.path = \"../kernels\"\n[workspace]",
        root().join("generated/ptx-host")
    );
    let folder = package(
        workspace,
        "launcher",
        edition,
        &rest,
        ("main.rs", &source(main)),
    );
    let mut command = host_cargo(&folder, &[subcommand, "--quiet"]);
    command.env("PTXGEN", env!("CARGO_BIN_EXE_ptxgen"));
    command
}

#[test]
fn every_kind_of_argument_arrives_and_every_mistake_is_a_compile_error() {
    let folder = workspace("generated");
    let warnings = generate(&folder, "kernels.rs", "");
    let left_out: [&[&str]; 5] = [
        &["kernel `function`", "`_function` is a `fn(u8)`"],
        &[
            "kernel `holds_reference`",
            "holds a `&u32`",
            "`ptx::Global`",
        ],
        &["kernel `object`", "`&dyn core::marker::Send`"],
        &[
            "kernel `private`",
            "`kernels::own::Unexported`",
            "`pub use`",
        ],
        &["kernel `text`", "`&str`", "`&[u8]`"],
    ];
    assert_eq!(warnings.len(), left_out.len(), "{warnings:#?}");
    for (warning, parts) in warnings.iter().zip(left_out) {
        assert_has(warning, parts);
    }
    let printed = succeeds(&mut cargo(&folder, "run", 2024, "host.rs"));
    assert_eq!(printed, "all arrived\n");
    succeeds(&mut cargo(&folder, "clippy", 2021, "host.rs"));

    generate(&folder, "unlike.rs", "unlike");
    let mut check = cargo(&folder, "check", 2024, "mistakes.rs");
    let log = text_of(&check.arg("--message-format=short").output().unwrap());
    for (number, line) in (1..).zip(source("mistakes.rs").lines()) {
        let place = format!("src/main.rs:{number}:");
        if let Some((_, code)) = line.split_once("; // ") {
            let is_reported = |it: &str| it.starts_with(&place) && it.contains(code);
            assert!(log.lines().any(is_reported), "{line}\n{log}");
        }
    }
    let layout_errors = [
        "the size of `shared::unlike::Longer` is 8 on the GPU, but 4 on the host. \
         On the GPU it has size 8 and alignment 4, `a: u32` at 0, `b: u32` at 4. Give the type `#[repr(C)]`",
        "the size of `shared::unlike::Debugged` is 4 on the GPU, but 8 on the host",
        "the offset of `a` in `shared::unlike::Swapped` is 0 on the GPU, but 4 on the host",
        "Retyped` is a `f32` on the GPU, but a `u32` on the host",
        "the alignment of `shared::unlike::Aligned` is 8 on the GPU, but 4 on the host",
        "the discriminant of `A` in `shared::unlike::Renumbered` is 0 on the GPU, but 1 on the host",
        "the discriminant 0 of `shared::unlike::Reordered` is `A` on the GPU, but another variant",
        "the offset of `turned[0].x` in `shared::unlike::Outer` is 16 on the GPU, but 20 on the host",
    ];
    assert_has(&log, &layout_errors);
    let in_generated_file = log.lines().filter(|line| line.contains("unlike.rs:"));
    assert_eq!(in_generated_file.count(), layout_errors.len(), "{log}");
}

#[test]
fn the_host_s_file_cannot_be_the_module_s() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("k"), "kept").unwrap();
    let arguments = ["build", ".", "--target=sm_90a", "--out=k", "--host=./k"];
    let error = fails(ptxgen(folder.path()).args(arguments));
    assert_has(&error, &["named for two outputs"]);
    assert_eq!(fs::read(folder.path().join("k")).unwrap(), b"kept");
}
