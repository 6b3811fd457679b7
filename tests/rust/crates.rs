//! The generated crates as crates: their source, lints, unit tests, documentation and packaging.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::*;
use crate::{EXAMPLES, SMALL, builder, count, edited_crate, kernel_crate, sysroot_flag};

pub fn cargo(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(args).current_dir(folder);
    command.env("CARGO_TARGET_DIR", scratch("host"));
    command
}

#[test]
fn the_asm_under_a_function_s_documentation_is_what_gets_compiled() {
    let (real, edit) = ("asm!(\"add.u32 {0}", "asm!(\"xor.b32 {0}");
    let ptx = edited_crate("edited-asm", "ptx/src/opcodes/add.rs", real, edit);
    let source = "kernel fn k(p: *mut u32, x: u32) { *p = ptx::add_u32(x, 1) }";
    let module = builder(&kernel_crate("edited", &ptx, source), "80")
        .target_dir(scratch("build-edited"))
        .build()
        .unwrap();
    assert_eq!(
        [count(&module, "xor.b32"), count(&module, "add.u32")],
        [1, 0]
    );
}

#[test]
fn both_crates_pass_clippy_on_the_host() {
    let clippy = [
        "clippy",
        "--all-features",
        "--all-targets",
        "--",
        "-Dwarnings",
    ];
    succeeds(&mut cargo(&SMALL, &clippy));
    succeeds(&mut cargo(&SMALL.with_file_name("ptx-macros"), &clippy));
}

#[test]
fn the_examples_pass_clippy_on_the_host() {
    for (name, _) in EXAMPLES {
        // A copy, since cargo writes a lock file.
        let copy = kernel_crate(&format!("linted-{name}"), &root().join("generated/ptx"), "");
        for (path, text) in files_in(&root().join("examples").join(name).join("src")) {
            fs::write(copy.join("src").join(path), text).unwrap();
        }
        succeeds(&mut cargo(&copy, &["clippy", "--", "-Dwarnings"]));
    }
}

#[test]
fn the_device_half_passes_clippy() {
    lint_for_device(&SMALL, "sm_80");
}

#[test]
fn the_kernels_of_the_gpu_suite_pass_clippy() {
    lint_for_device(&root().join("gpu/device"), "sm_90a");
}

fn lint_for_device(package: &Path, target: &str) {
    let flags = [
        &format!("-Ctarget-cpu={target}"),
        "-Ctarget-feature=+ptx87",
        "-Zmir-enable-passes=-JumpThreading",
        &sysroot_flag(),
    ];
    let args = ["clippy", "--target=nvptx64-nvidia-cuda", "--", "-Dwarnings"];
    let mut clippy = cargo(package, &args);
    clippy.env("RUSTC_BOOTSTRAP", "1");
    clippy.env("PTX_NO_LLVM_WARNING", "1");
    clippy.env("CARGO_TARGET_DIR", scratch("device-clippy"));
    succeeds(clippy.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")));
}

#[test]
fn the_unit_tests_of_both_crates_and_of_the_build_script_pass() {
    let assert_some_ran = |report: String| {
        assert!(report.contains("... ok"), "{report}");
    };
    for name in ["ptx", "ptx-macros"] {
        let folder = SMALL.with_file_name(name);
        assert_some_ran(succeeds(&mut cargo(
            &folder,
            &["test", "--lib", "--all-features"],
        )));
    }
    // Cargo runs no tests of a build script.
    let program = scratch("host").join("build-script-tests");
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--test", "-Adead_code", "-o"]);
    succeeds(rustc.arg(&program).arg(SMALL.join("build/main.rs")));
    assert_some_ran(succeeds(&mut Command::new(program)));
}

#[test]
fn rustdoc_shows_a_function_s_facts_and_finds_its_spelling() {
    succeeds(cargo(&SMALL, &["doc", "--no-deps"]).env("RUSTDOCFLAGS", "-Dwarnings"));
    let docs = scratch("host").join("doc");
    let page = docs.join("ptx/opcodes/redux/fn.redux_sync_add_s32.html");
    assert_has(
        &fs::read_to_string(page).unwrap(),
        &[
            "<code>redux.sync.add.s32 dst, src, membermask;</code>",
            "<li>Floors: sm_80 and later from PTX 7.0</li>",
            "convergent",
            "<li>Evidence: validated</li>",
            "<li>Manual: <a href=\"https://docs.nvidia.com/",
            "Safety</h2> <ul> <li>",
        ],
    );
    let page = fs::read_to_string(docs.join("ptx/opcodes/bar/fn.bar_sync.html")).unwrap();
    assert_has(&page, &["Ordering</h2> <ul> <li>It is a barrier"]);
    let mut index = files_in(&docs.join("search.index")).into_values();
    assert!(index.any(|text| String::from_utf8_lossy(&text).contains("redux.sync.add.s32")));
}

#[test]
fn each_package_has_the_licences_and_a_version_that_tells_the_isa() {
    for name in ["ptx", "ptx/forms", "ptx-macros", "ptx-macros/binding"] {
        let folder = SMALL.with_file_name(name);
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            let text = fs::read(folder.join(licence)).unwrap();
            assert!(text == fs::read(root().join(licence)).unwrap(), "{licence}");
        }
        let args = ["metadata", "--no-deps", "--format-version=1"];
        let metadata = &json_lines(&mut cargo(&folder, &args))[0];
        for package in metadata["packages"].as_array().unwrap() {
            assert_eq!(
                package["version"],
                format!("{}+ptx9.5", env!("CARGO_PKG_VERSION"))
            );
        }
    }
}
