use std::fs;
use std::process::Command;

use ptxgen_builder::default_version;
use tempfile::tempdir;

use crate::support::*;
use crate::{EXAMPLES, PTXAS, SMALL, builder, kernel_crate, ptxgen_building_for};

#[test]
fn the_examples_assemble_with_no_warning_and_no_array_on_the_stack() {
    for (name, target) in EXAMPLES {
        let folder = root().join("examples").join(name);
        let builder = builder(&folder, target);
        let module = builder.build().unwrap();
        let assembly = module.assemble(&PTXAS, module.target).unwrap();
        assert_eq!([module.warnings, assembly.warnings], [[""; 0]; 2], "{name}");
        assert!(
            name == "reduction" || !module.ptx.contains(".local"),
            "{name}"
        );
        assert!(files_in(&folder).values().all(|text| {
            !["asm!", "ptx_raw!"]
                .iter()
                .any(|word| String::from_utf8_lossy(text).contains(word))
        }));
    }
}

#[test]
fn plain_rust_with_panics_calls_and_memcmp_builds_for_a_target_that_llvm_lacks() {
    let source = "#[inline(never)] fn same(a: &[u8], b: &[u8]) -> bool { a == b }
        kernel fn k(a: &[u8; 64], b: &mut [u8; 64], n: usize) {
            ptx::attributes!(max_threads = (8, 4), min_blocks = 2);
            b[n] = same(&a[..n], &b[..n]).into();
        }";
    let (folder, out) = (kernel_crate("plain", &SMALL, source), tempdir().unwrap());
    let build = |target: &str| {
        let mut command = ptxgen_building_for(out.path(), "107a");
        command
            .arg("build")
            .arg(&folder)
            .args(["--target", target, "--out=k.ptx", "--target-dir"])
            .arg(scratch("build-107a"));
        command
    };
    assert_has(
        &succeeds(&mut build("10.7a")),
        &[
            "sm_107a, PTX 9.4",
            "k:",
            "registers",
            "0 bytes spill stores",
        ],
    );
    assert_has(
        &fs::read_to_string(out.path().join("k.ptx")).unwrap(),
        &["memcmp", "trap;", "call", ".maxntid 8, 4 .minnctapersm 2 {"],
    );
    assert_has(&fails(build("107a").arg("--ptx=8.7")), &["needs PTX 9.4"]);
    assert_has(
        &fails(ptxgen(out.path()).args(["build", "nowhere", "--target=80", "--out=k.ptx"])),
        &["no Cargo.toml"],
    );
}

#[test]
#[cfg_attr(not(has_manuals), ignore = "PTXGEN_MANUALS is not set")]
fn a_target_and_a_version_that_only_the_database_knows_are_built_for() {
    let page = manual("9.5");
    let source = "kernel fn k(p: *mut i32) { *p = ptx::add_s32(*p, 7); }";
    let out = tempdir().unwrap();
    let folder = kernel_crate("future", &out.path().join("ptx"), source);
    let mut build = ptxgen_building_for(out.path(), "130");
    build.arg("build").arg(&folder).arg("--target-dir=target");
    build.args(["--target=sm_130", "--ptx=9.6", "--out=k.ptx"]);
    assert_has(&fails(&mut build), &["sm_130"]);

    let page = as_9_6(&fs::read_to_string(page).unwrap(), "sm_130");
    let page = page.replace("sm_121a, sm_121f,", "sm_130, sm_121a, sm_121f,");
    fs::write(out.path().join("page.html"), page).unwrap();
    succeeds(ptxgen(out.path()).args(["scrape", "--isa=9.6", "--from=page.html"]));
    succeeds(ptxgen(out.path()).args(["emit", "rust", "--opcode=add", "--out=."]));
    succeeds(&mut build);
    assert_has(
        &fs::read_to_string(out.path().join("k.ptx")).unwrap(),
        &[".version 9.6", ".target sm_130"],
    );
}

#[test]
fn a_function_that_is_reached_under_another_name_is_found() {
    let source = "use ptx as wrappers; kernel fn k(p: *mut u32) { *p = wrappers::lop3_b32::<128>(*p, 1, 2); }";
    assert_has(
        &builder(&kernel_crate("renamed", &SMALL, source), "80")
            .build()
            .unwrap()
            .ptx,
        &["lop3.b32"],
    );
}

#[test]
fn a_build_script_can_call_the_builder() {
    const NAME: &str = "build::a_build_script_can_call_the_builder";
    if std::env::var_os("AS_BUILD_SCRIPT").is_some() {
        return drop(
            builder(&kernel_crate("scripted", &SMALL, "kernel fn k() {}"), "80")
                .build_in_script("k.ptx")
                .unwrap(),
        );
    }
    // This program runs again, with what cargo gives a build script.
    let out = tempdir().unwrap();
    let mut script = Command::new(std::env::current_exe().unwrap());
    script
        .args(["--exact", NAME, "--nocapture"])
        .env("AS_BUILD_SCRIPT", "1")
        .env("OUT_DIR", out.path());
    script
        .env("CARGO_CFG_TARGET_ARCH", "x86_64")
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-cpu=native");
    assert_has(
        &succeeds(&mut script),
        &["cargo::rerun-if-changed=", "scripted/src/lib.rs"],
    );
    assert_has(
        &fs::read_to_string(out.path().join("k.ptx")).unwrap(),
        &[".entry k("],
    );
}

#[test]
fn a_build_that_names_no_target_is_told_what_to_set() {
    let folder = kernel_crate(
        "untargeted",
        &SMALL,
        "pub fn f() -> i32 { ptx::add_s32(1, 2) }",
    );
    let builder = builder(&folder, "80")
        .target_dir(scratch("build-untargeted"))
        .env("PTX_TARGET", "");
    let flags = crate::sysroot_flag();
    assert_has(
        &builder
            .env("CARGO_ENCODED_RUSTFLAGS", flags)
            .build()
            .unwrap_err()
            .to_string(),
        &["names no target", "PTX_TARGET", "target-cpu"],
    );
}

#[test]
fn the_default_version_of_each_target_has_that_target() {
    for info in ISA.manual.targets.iter() {
        assert_eq!(
            default_version(info.target),
            info.since.max("8.7".parse().unwrap()),
            "{}",
            info.target
        );
    }
}

#[test]
fn a_build_script_that_builds_kernels_compiles_no_database() {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(
        "tree --offline --edges=normal,build --prefix=none --package=ptxgen-builder".split(' '),
    );
    let crates = succeeds(tree.current_dir(root()));
    assert_has(&crates, &["ptxgen-isa-model"]);
    assert!(
        ["sqlx", "tokio", "sqlite"]
            .iter()
            .all(|heavy| !crates.contains(heavy)),
        "{crates}"
    );
}
