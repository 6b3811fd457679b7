//! Both routes to `core` and the plain cargo recipe, on a second Rust whose `core` is prebuilt as rustup's is.

use std::fs;
use std::path::Path;
use std::process::Command;

use ptxgen_ptxas::Arch;
use tempfile::tempdir;

use crate::support::*;
use crate::{PTXAS, SMALL, body, kernel_crate, second_rust};

/// This kernel has a panic path, so the module holds code of `core`, with that crate's debug information.
const KERNEL: &str = "use core::sync::atomic::{AtomicU32, Ordering};
    kernel fn k(p: &mut [f32; 4], lock: &AtomicU32, i: usize) {
        p[i] %= p[0];
        lock.fetch_add(ptx::activemask_b32(), Ordering::Release);
    }";

/// The rustc is the second one itself, or a wrapper around it that enforces the rule of Rust 1.99.
fn use_second_rust(command: &mut Command, is_strict: bool) {
    let rustc = second_rust().join("bin/rustc");
    let wrapper = root().join("tests/rust/strict-rustc");
    command
        .env("CARGO", second_rust().join("bin/cargo"))
        .env("REAL_RUSTC", &rustc)
        .env_remove("PTXGEN_RUST_SRC");
    command
        .env("RUSTC", if is_strict { wrapper } else { rustc })
        .env("PTXGEN_CACHE", scratch("cache-second"));
}

fn build_command(folder: &Path, out: &Path, is_strict: bool) -> Command {
    let mut command = ptxgen_with_tools(out);
    command.arg("build").arg(folder).args([
        "--target=sm_90a",
        "--out=k.ptx",
        "--cubin=k.cubin",
        "--target-dir",
    ]);
    command.arg(scratch(if is_strict {
        "build-strict"
    } else {
        "build-second"
    }));
    use_second_rust(&mut command, is_strict);
    command
}

#[track_caller]
fn assert_builds_right(command: &mut Command) {
    let output = command.output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !log.contains("warning"), "{log}");
    let ptx = fs::read_to_string(command.get_current_dir().unwrap().join("k.ptx")).unwrap();
    assert_has(
        body(&ptx, "k"),
        &["atom.release.sys.global.add.u32", "ptxgen_remainder_f32"],
    );
}

#[test]
fn the_examples_assemble_with_a_prebuilt_core() {
    let out = tempdir().unwrap();
    for name in ["reduction", "filter", "softmax", "gemm"] {
        let output = build_command(&root().join("examples").join(name), out.path(), false)
            .output()
            .unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success() && !log.contains("warning") && !log.contains("Compiling core"),
            "{log}"
        );
    }
}

#[test]
fn debug_information_in_core_or_in_the_crate_leaves_a_module_that_assembles() {
    let (folder, out) = (kernel_crate("debugged", &SMALL, KERNEL), tempdir().unwrap());
    for level in ["0", "1", "2", "line-tables-only", "line-directives-only"] {
        assert_builds_right(
            build_command(&folder, out.path(), false)
                .arg(format!("--rustc-flag=-Cdebuginfo={level}")),
        );
    }
}

#[test]
fn under_the_rule_of_one_chip_a_prebuilt_core_builds() {
    let (folder, out) = (kernel_crate("prebuilt", &SMALL, KERNEL), tempdir().unwrap());
    assert_builds_right(&mut build_command(&folder, out.path(), true));
}

#[test]
fn a_chosen_source_wins_over_a_prebuilt_core_and_builds_under_the_rule() {
    let (folder, out) = (kernel_crate("chosen", &SMALL, KERNEL), tempdir().unwrap());
    let with_source = |source: &Path| {
        let mut command = build_command(&folder, out.path(), true);
        command.env("PTXGEN_RUST_SRC", source);
        command
    };
    assert_has(
        &fails(&mut with_source(out.path())),
        &["holds no library/core/src/lib.rs"],
    );
    assert_builds_right(&mut with_source(&second_rust()));
    // Only a prebuilt `core` is exempted from the rule, so a crate for another chip shows which one is in use.
    let refusal = fails(with_source(&second_rust()).arg("--rustc-flag=-Ctarget-cpu=sm_90"));
    assert_has(
        &refusal,
        &[
            "mixing `-Ctarget-cpu`",
            "cache-second/sysroots",
            "libcore.rlib has sm_90a",
        ],
    );
}

#[test]
fn the_kernel_crate_s_choice_of_rust_wins_over_that_of_the_cargo_which_runs_a_build_script() {
    let second = second_rust().canonicalize().unwrap();
    let choices = [
        (
            "rust-toolchain.toml",
            format!("[toolchain]\npath = {second:?}\n"),
        ),
        (
            ".cargo/config.toml",
            format!("build.rustc = {:?}\n", second.join("bin/rustc")),
        ),
    ];
    for (file, text) in choices {
        let (folder, out) = (kernel_crate("pinned", &SMALL, KERNEL), tempdir().unwrap());
        fs::create_dir_all(folder.join(".cargo")).unwrap();
        fs::write(folder.join(file), text).unwrap();
        let mut command = ptxgen_with_tools(out.path());
        command
            .arg("build")
            .arg(&folder)
            .arg("--target-dir")
            .arg(scratch("build-second"));
        command.args(["--target=sm_90a", "--out=k.ptx", "--cargo-directives"]);
        // These are what cargo sets for a build script, besides what it has set for this test.
        command
            .env("RUSTC", Path::new(env!("CARGO")).with_file_name("rustc"))
            .env("NUM_JOBS", "1")
            .env("PTXGEN_CACHE", scratch("cache-second"))
            .env_remove("PTXGEN_RUST_SRC");
        let output = command.output().unwrap();
        fs::remove_file(folder.join(file)).unwrap();
        assert_has(
            &String::from_utf8_lossy(&[output.stdout, output.stderr].concat()),
            &[
                &format!("changed={}/bin/rustc", second.display()),
                &format!("pinned/{file}"),
            ],
        );
    }
}

#[test]
fn the_plain_cargo_recipe_of_the_docs_builds_under_the_rule() {
    let page = fs::read_to_string(root().join("docs/rust.md")).unwrap();
    let section = page.split_once("## With plain cargo").unwrap().1;
    let block = |language: &str| {
        section
            .split_once(&format!("```{language}\n"))
            .unwrap()
            .1
            .split("```")
            .next()
            .unwrap()
    };
    let source = format!(
        "#![feature(abi_ptx)]
        #[panic_handler] fn trap(_: &core::panic::PanicInfo) -> ! {{ unsafe {{ ptx::ptx!(\"trap\") }} }}
        {KERNEL}"
    );
    let folder = kernel_crate("recipe", &SMALL, &source);
    let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest + block("toml")).unwrap();
    let (target_dir, path) = (scratch("build-recipe"), std::env::var_os("PATH").unwrap());
    let path = std::env::join_paths(
        [second_rust().join("bin")]
            .into_iter()
            .chain(std::env::split_paths(&path)),
    );
    let run = |recipe: &str| {
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", recipe])
            .current_dir(&folder)
            .env("CARGO_TARGET_DIR", &target_dir);
        shell
            .env("PATH", path.as_ref().unwrap())
            .env_remove("CARGO_ENCODED_RUSTFLAGS");
        use_second_rust(&mut shell, true);
        shell
    };

    let output = run(block("sh")).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");
    let ptx = fs::read_to_string(folder.join("kernels.ptx")).unwrap();
    let report = PTXAS
        .run(&ptx, Arch::Real("90a".parse().unwrap()), &[])
        .unwrap();
    assert!(
        report.is_success() && ptx.contains(".entry k("),
        "{}",
        report.log
    );

    let mut unasked = run(&block("sh").replace("PTX_NO_LLVM_WARNING=1", "UNRELATED=1"));
    let output = unasked.output().unwrap();
    assert!(!output.status.success());
    assert_has(
        &String::from_utf8_lossy(&output.stderr),
        &["lacks the corrections", "set PTX_NO_LLVM_WARNING=1"],
    );

    let mut on_the_prebuilt_core = run(&block("sh").replace("-Zbuild-std=core", ""));
    let log = String::from_utf8(on_the_prebuilt_core.output().unwrap().stderr).unwrap();
    assert_has(&log, &["mixing `-Ctarget-cpu`"]);
}
