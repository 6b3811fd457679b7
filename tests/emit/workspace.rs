//! `ptxgen new` and the files around it. `tests/rust` builds the workspace that it writes.

use std::fs;

use tempfile::tempdir;

use crate::support::*;

#[test]
fn a_path_that_leads_back_to_a_used_folder_is_refused() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("Cargo.toml"), "mine").unwrap();
    fs::create_dir(folder.path().join("empty")).unwrap();
    let before = files_in(folder.path());
    for path in ["first/..", "a/b/../..", "first/../.", "empty/.."] {
        for command in [&["new"][..], &["gpu", "bundle", "--timings", "--out"]] {
            assert_has(
                &fails(ptxgen(folder.path()).args(command).arg(path)),
                &[path],
            );
        }
    }
    assert_eq!(files_in(folder.path()), before);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_workspace_is_finished_after_a_full_disk_or_a_kill_and_then_left_alone() {
    let parent = tempdir().unwrap();
    let folder = parent.path().join("cut");
    let new = |name: &str| {
        let mut command = ptxgen(parent.path());
        command.args(["new", name]);
        command
    };
    succeeds(&mut new("whole"));
    let whole = files_in(&parent.path().join("whole"));
    assert_has(
        &fails(&mut with_file_limit(&new("cut"), 100)),
        &["cannot write"],
    );

    // What the user puts there meanwhile is kept.
    fs::write(folder.join("README.md"), "mine").unwrap();
    assert_has(&fails(&mut new("cut")), &["README.md", "Move these away"]);
    assert_eq!(
        fs::read_to_string(folder.join("README.md")).unwrap(),
        "mine"
    );
    fs::remove_file(folder.join("README.md")).unwrap();
    succeeds(&mut new("cut"));
    assert!(files_in(&folder) == whole);
    assert_has(&fails(&mut new("cut")), &["is not empty"]);

    assert_is_killed_writing(&new("killed"));
    succeeds(&mut new("killed"));
    assert!(files_in(&parent.path().join("killed")) == whole);
}
