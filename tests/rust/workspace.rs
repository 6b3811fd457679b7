//! `ptxgen new`, as a newcomer uses it.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

use crate::host_cargo as cargo;
use crate::support::*;

/// Cargo has an exit status of its own for a failed build.
fn cargo_fails(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

/// The planted race leaves every result right.
fn assert_a_hazard_fails_the_tests(folder: &Path) {
    let kernels = folder.join("kernels/src/lib.rs");
    let (right, test) = (fs::read_to_string(&kernels).unwrap(), "if index < length {");
    let racing = format!("{test} unsafe {{ core::hint::black_box(*outputs) }};");
    fs::write(&kernels, right.replace(test, &racing)).unwrap();
    let output = cargo(folder, &["test", "--bins"]).output().unwrap();
    assert!(!output.status.success());
    let line = right.lines().position(|it| it.contains(test)).unwrap() + 1;
    assert_has(
        &String::from_utf8(output.stdout).unwrap(),
        &[
            "`activate`",
            "[race]",
            "`outputs`",
            &format!("lib.rs:{line}"),
        ],
    );
    fs::write(&kernels, right).unwrap();
}

/// Gives the kernels one more crate, and changes in turn each kind of thing that it is made from.
fn assert_every_input_is_watched(folder: &Path) {
    let write = |path: &str, text: &str| {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), text).unwrap();
    };
    let append = |path: &str, text: &str| {
        write(
            path,
            &(fs::read_to_string(folder.join(path)).unwrap() + text),
        )
    };
    let with_constant = |value: &str| format!("#![no_std]\npub const MARK: u32 = {value};");
    write(
        "common/Cargo.toml",
        "[package]\nname = \"common\"\nedition = \"2024\"",
    );
    write("common/src/lib.rs", &with_constant("1234501"));
    append(
        "kernels/Cargo.toml",
        "[dependencies.common]\npath = \"../common\"",
    );
    append(
        "kernels/src/lib.rs",
        "#[ptx::kernel] unsafe fn mark(out: &mut u32) { *out = common::MARK }",
    );
    let build = |variable: &str| {
        let output = cargo(folder, &["build"])
            .env("MARK_OF_TEST", variable)
            .output()
            .unwrap();
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{log}");
        let program = fs::read(scratch("workspace").join("debug/host")).unwrap();
        let program = String::from_utf8_lossy(&program);
        let (_, after) = program.split_once(", 12345").unwrap();
        (
            after[..2].parse::<u32>().unwrap(),
            log.contains("Compiling host"),
        )
    };
    assert_eq!(build(""), (1, true));
    write("common/src/lib.rs", &with_constant("1234502"));
    assert_eq!(build(""), (2, true));
    assert_eq!(build(""), (2, false));

    write("value.txt", "1234503");
    let sum = "include!(\"../../value.txt\") + match option_env!(\"MARK_OF_TEST\") { Some(text) => text.len() as u32, None => 0 } + cfg!(scripted) as u32 * 10";
    write("common/src/lib.rs", &with_constant(sum));
    assert_eq!(build(""), (3, true));
    write("value.txt", "1234504");
    assert_eq!(build(""), (4, true));
    assert_eq!(build("x"), (5, true));
    write(
        "common/build.rs",
        "fn main() { println!(\"cargo::rustc-cfg=scripted\") }",
    );
    assert_eq!(build("x"), (15, true));
}

#[test]
fn a_new_workspace_builds_its_kernel_and_passes_cargo_s_checks_on_the_host() {
    let parent = tempdir().unwrap();
    succeeds(ptxgen(parent.path()).args(["new", "my kernels", "--target=8.0"]));
    let folder = parent.path().join("my kernels");
    // The guide's example builds the kernels with every feature. Here that would compile all the wrappers three times.
    if !exhaustive() {
        crate::keep_only_features(&folder.join("kernels"), &["barrier"]);
    }

    let run = cargo(&folder, &["run"]).output().unwrap();
    let log = String::from_utf8(run.stderr).unwrap();
    assert!(run.status.success() && !log.contains("warning"), "{log}");
    assert_has(
        &String::from_utf8(run.stdout).unwrap(),
        &["device: CPU", "all 100000 results are right"],
    );
    for (variable, value, cause) in [
        ("PTXGEN_DEVICE", "gpu", "there is no GPU"),
        ("PTXGEN_DEVICE", "cuda", "set it to gpu or cpu"),
        ("PTXGEN", "nowhere", "cannot start nowhere"),
    ] {
        let mut host = Command::new(scratch("workspace").join("debug/host"));
        host.env("CUDA_VISIBLE_DEVICES", "").env(variable, value);
        assert_has(&fails(&mut host), &[cause]);
    }
    let program = fs::read(scratch("workspace").join("debug/host")).unwrap();
    assert_has(
        &String::from_utf8_lossy(&program),
        &[".target sm_80", ".entry activate("],
    );

    assert_has(
        &succeeds(&mut cargo(&folder, &["test"])),
        &["has_no_hazard ... ok", "zero_to_one ... ok"],
    );
    succeeds(&mut cargo(
        &folder,
        &["clippy", "--all-targets", "--", "-Dwarnings"],
    ));
    succeeds(cargo(&folder, &["doc", "--no-deps"]).env("RUSTDOCFLAGS", "-Dwarnings"));
    succeeds(&mut cargo(&folder, &["fmt", "--check"]));

    assert_a_hazard_fails_the_tests(&folder);
    assert_every_input_is_watched(&folder);

    // An edit is seen, and an error that only the GPU's build has is shown.
    let kernels = folder.join("kernels/src/lib.rs");
    let too_new = "#[ptx::kernel] unsafe fn late() { unsafe { ptx::barrier_cluster_arrive() } }";
    fs::write(&kernels, fs::read_to_string(&kernels).unwrap() + too_new).unwrap();
    assert_has(
        &cargo_fails(&mut cargo(&folder, &["run"])),
        &["needs sm_90", "the kernels were not built"],
    );
    let mut lost = cargo(&folder, &["run"]);
    assert_has(
        &cargo_fails(lost.env("PTXGEN", "nowhere")),
        &["cannot run nowhere", "PATH"],
    );
}

#[test]
fn nothing_is_written_into_a_used_folder_or_for_an_unknown_target() {
    let folder = tempdir().unwrap();
    let new = |args: &[&str]| fails(ptxgen(folder.path()).arg("new").args(args));
    assert_has(&new(&["fresh", "--target=sm_91"]), &["sm_91"]);
    fs::write(folder.path().join("Cargo.toml"), "mine").unwrap();
    assert_has(&new(&["."]), &["is not empty"]);
    assert_has(
        &new(&["Cargo.toml"]),
        &["cannot use Cargo.toml as a folder"],
    );
    assert_eq!(
        Vec::from_iter(files_in(folder.path())),
        [("Cargo.toml".to_owned(), b"mine".to_vec())]
    );
}
