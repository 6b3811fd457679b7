use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::{TempDir, tempdir};

use crate::page::{STIR, page};
use crate::support::*;

/// About 30,000 forms.
fn large_page(version: &str) -> String {
    let slots: String = (0..14).map(|slot| format!("{{.q{slot}}}")).collect();
    page(
        version,
        &STIR.replace("{.fast}", &format!("{{.fast}}{slots}")),
    )
}

fn scrape(folder: &TempDir, version: &str, text: &str) -> Command {
    let name = format!("{version}.html");
    fs::write(folder.path().join(&name), text).unwrap();
    let mut command = ptxgen(folder.path());
    command
        .args(["scrape", "--isa", version, "--from", &name])
        .stdout(Stdio::null());
    command
}

fn count(folder: &TempDir, version: &str) -> String {
    succeeds(ptxgen(folder.path()).args(["query", "--count", "--isa", version]))
}

#[test]
fn a_killed_scrape_or_a_full_disk_leaves_the_database_as_before_or_complete() {
    let (folder, other) = (tempdir().unwrap(), tempdir().unwrap());
    succeeds(&mut scrape(&folder, "9.1", &page("9.1", STIR)));
    succeeds(&mut scrape(&other, "9.1", &large_page("9.1")));
    let (before, complete) = (count(&folder, "9.1"), count(&other, "9.1"));
    let blocks = fs::metadata(folder.path().join("ptxgen.db")).unwrap().len() as usize / 512;
    assert_has(
        &fails(&mut with_file_limit(
            &scrape(&folder, "9.1", &large_page("9.1")),
            blocks + 8,
        )),
        &["could not be written"],
    );
    assert_eq!(count(&folder, "9.1"), before);

    let mut child = scrape(&folder, "9.1", &large_page("9.1")).spawn().unwrap();
    while !folder.path().join("ptxgen.db-journal").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!([before, complete].contains(&count(&folder, "9.1")));
}

#[test]
fn two_scrapes_at_once_both_land_in_a_new_database() {
    let folder = tempdir().unwrap();
    for mut child in ["9.1", "9.3"].map(|version| {
        scrape(&folder, version, &page(version, STIR))
            .spawn()
            .unwrap()
    }) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(
        [count(&folder, "9.1"), count(&folder, "9.3")],
        ["6\n", "6\n"]
    );
}

#[test]
fn diff_sees_what_changed_and_not_what_was_renumbered_or_renamed() {
    let folder = tempdir().unwrap();
    let renamed = page("9.6", &STIR.replace("d, a, b", "d, x, y")).replace("9.7.1.", "9.7.4.");
    let changed = page("9.3", &STIR.replace(".u32", ".u64")).replace("version 6.0", "version 7.0");
    for (version, text) in [
        ("9.1", page("9.1", STIR)),
        ("9.6", renamed),
        ("9.3", changed),
    ] {
        succeeds(&mut scrape(&folder, version, &text));
    }
    assert_has(
        &succeeds(ptxgen(folder.path()).args(["diff", "9.1", "9.6"])),
        &["0 forms added, 0 removed, 0 with other floors"],
    );
    let notes = succeeds(ptxgen(folder.path()).args(["diff", "9.1", "9.3"]));
    assert_has(
        &notes,
        &[
            "new qualifiers: .u64",
            "removed qualifiers: .u32",
            "stir{,.fast}.u32",
            "2 forms now for",
        ],
    );
    let json = json_lines(ptxgen(folder.path()).args(["diff", "9.1", "9.3", "--format=json"]));
    assert_eq!(json[0]["changes"][1]["floors"][0]["after"]["sm_70"], "7.0");
}
