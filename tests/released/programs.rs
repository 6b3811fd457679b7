//! The kernel crate and the `build.rs` that were written against the release.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::tempdir;

use crate::support::*;

/// The released `build.rs`, compiled into this program.
mod build_script {
    include!("host/build.rs");

    pub fn run() {
        main().unwrap();
    }
}

/// The build script's `OUT_DIR`.
fn script_output() -> PathBuf {
    scratch("released-script")
}

#[test]
fn the_kernel_crate_builds_and_assembles_for_its_targets() {
    let out = tempdir().unwrap();
    let targets = [
        ("sm_90a", "wgmma.wait_group"),
        ("sm_80", "redux.sync"),
        ("sm_100a", "tcgen05.wait::ld"),
    ];
    // Each target compiles all the wrappers again.
    let count = if exhaustive() { targets.len() } else { 1 };
    for &(target, statement) in &targets[..count] {
        let mut build = ptxgen_with_tools(out.path());
        build
            .arg("build")
            .arg(root().join("tests/released/kernels"));
        // The build script has this target folder, so the two compile the wrappers once.
        build
            .arg("--target-dir")
            .arg(script_output().join("ptxgen/kernels.ptx"));
        build.args([
            "--target",
            target,
            "--out",
            "k.ptx",
            "--cubin",
            "k.cubin",
            "--features",
            "printing,helpers",
        ]);
        assert_has(
            &succeeds(&mut build),
            &[
                &format!("k.ptx: {target}, PTX 8.7"),
                "everyday:",
                "scale_bf16:",
                "bytes spill loads",
            ],
        );
        assert_has(
            &fs::read_to_string(out.path().join("k.ptx")).unwrap(),
            &[statement, ".reqntid 64", "vprintf"],
        );
    }
}

#[test]
fn the_build_script_builds_the_kernels_into_its_program() {
    if std::env::var_os("AS_BUILD_SCRIPT").is_some() {
        return build_script::run();
    }
    let mut program = if exhaustive() {
        host_by_cargo()
    } else {
        host_without_cargo()
    };
    assert_has(
        &succeeds(&mut program),
        &[".version 8.7", ".target sm_90a", ".entry everyday("],
    );
}

/// Builds the host program as cargo would, but with the builder that this program has, and returns its command.
fn host_without_cargo() -> Command {
    const TEST: &str = "programs::the_build_script_builds_the_kernels_into_its_program";
    let (host, out) = (root().join("tests/released/host"), script_output());
    // An earlier run may have left the module.
    let _ = fs::remove_file(out.join("kernels.ptx"));
    let mut script = Command::new(std::env::current_exe().unwrap());
    script.args(["--exact", TEST]).current_dir(&host);
    script.env("AS_BUILD_SCRIPT", "1").env("OUT_DIR", &out);
    succeeds(with_tools(&mut script));

    let mut rustc = Command::new("rustc");
    rustc
        .args(["--edition=2024", "src/main.rs", "-o"])
        .arg(out.join("host"));
    succeeds(rustc.current_dir(&host).env("OUT_DIR", &out));
    Command::new(out.join("host"))
}

/// The command that builds the host program, with the builder and all its dependencies, and runs it.
fn host_by_cargo() -> Command {
    // A copy gets the workspace's Cargo.lock, so that it needs no crate which the workspace has not fetched.
    let folder = scratch("released-host");
    for (name, contents) in files_in(&root().join("tests/released/host")) {
        let contents = String::from_utf8(contents).unwrap().replace(
            "\"../",
            &format!("\"{}/../", root().join("tests/released/host").display()),
        );
        fs::create_dir_all(folder.join(&name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), contents).unwrap();
    }
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args([
            "run",
            "--quiet",
            "--offline",
            "--config=profile.dev.debug=false",
        ])
        .current_dir(&folder);
    with_tools(&mut cargo);
    cargo
}

fn with_tools(command: &mut Command) -> &mut Command {
    let program = ptxgen_with_tools(root());
    command.envs(
        program
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    )
}
