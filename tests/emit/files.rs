use std::fs;
use std::process::Command;

use tempfile::{TempDir, tempdir};

use crate::support::*;

fn emit(folder: &TempDir, opcodes: &str) -> Command {
    let mut command = ptxgen(folder.path());
    command.args(["emit", "fixtures", "--opcode", opcodes]);
    command
}

#[test]
fn the_committed_output_is_current_and_small() {
    succeeds(
        ptxgen(&scratch("empty"))
            .args(["emit", "all", "--check", "--out"])
            .arg(root().join("generated")),
    );
    let size = |folder: &str| {
        files_in(&root().join(folder))
            .iter()
            .filter(|(name, _)| !name.contains("/target/"))
            .map(|(_, text)| text.len())
            .sum::<usize>()
    };
    assert!(size("generated") < 40_000_000 && size("data") < 10_000_000);
}

#[test]
fn check_finds_changed_missing_and_stale_files_and_emit_leaves_foreign_ones() {
    let folder = tempdir().unwrap();
    let path = |name: &str| folder.path().join("generated/fixtures").join(name);
    succeeds(&mut emit(&folder, "redux,elect"));
    fs::write(path("mine.ptx"), "mine").unwrap();
    succeeds(emit(&folder, "redux,elect").arg("--check"));
    fs::remove_file(path("README.md")).unwrap();
    assert_has(
        &fails(emit(&folder, "redux").arg("--check")),
        &["missing", "changed", "stale"],
    );
    succeeds(&mut emit(&folder, "redux"));
    succeeds(emit(&folder, "redux").arg("--check"));
    fs::write(path("README.md"), "mine too").unwrap();
    assert_has(
        &fails(&mut emit(&folder, "elect")),
        &["did not write", "README.md"],
    );
    assert_eq!(
        ["mine.ptx", "README.md"].map(|name| fs::read_to_string(path(name)).unwrap()),
        ["mine", "mine too"]
    );
}

#[test]
fn every_output_keeps_an_edited_file_unless_it_is_forced() {
    for (output, file) in [
        ("rust", "ptx/src/opcodes/redux.rs"),
        ("cuda", "cuda/include/ptx/redux.cuh"),
        ("coverage", "coverage/README.md"),
        ("fixtures", "fixtures/manifest.json"),
        ("json", "json/isa.json"),
        ("site", "site/index.html"),
    ] {
        let folder = tempdir().unwrap();
        let emit = |opcode: &str| {
            let mut command = ptxgen(folder.path());
            command.args(["emit", output, "--out=.", "--opcode", opcode]);
            command
        };
        succeeds(&mut emit("redux"));
        let path = folder.path().join(file);
        fs::write(&path, fs::read_to_string(&path).unwrap() + "my edit").unwrap();
        let before = files_in(folder.path());

        let refusal = fails(&mut emit("elect"));
        assert_has(&refusal, &[&format!("edited: ./{file}"), "--force"]);
        assert!(files_in(folder.path()) == before, "{output}");
        succeeds(emit("elect").arg("--force"));
        assert!(!fs::read_to_string(&path).is_ok_and(|text| text.ends_with("my edit")));
    }
}

#[test]
fn a_full_disk_or_a_kill_leaves_no_half_written_file() {
    let (folder, complete) = (tempdir().unwrap(), tempdir().unwrap());
    succeeds(&mut emit(&folder, "redux"));
    succeeds(emit(&complete, "cvt,set").arg("--all"));
    let (before, after) = (files_in(folder.path()), files_in(complete.path()));
    fails(&mut with_file_limit(
        emit(&folder, "cvt,set").arg("--all"),
        100,
    ));
    assert!(files_in(folder.path()) == before);

    let mut child = emit(&folder, "cvt,set").arg("--all").spawn().unwrap();
    let count = || walkdir::WalkDir::new(folder.path()).into_iter().count();
    let first = count();
    while count() == first && child.try_wait().unwrap().is_none() {}
    child.kill().and_then(|()| child.wait()).unwrap();
    for (name, text) in files_in(folder.path())
        .iter()
        .filter(|(name, _)| name.ends_with(".ptx") || name.ends_with(".json"))
    {
        assert!(
            [before.get(name), after.get(name)].contains(&Some(text)),
            "{name}"
        );
    }
    succeeds(emit(&folder, "cvt,set").arg("--all"));
    assert!(files_in(folder.path()) == after);
}
