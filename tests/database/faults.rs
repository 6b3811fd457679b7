use std::fs;
use std::process::{Command, Stdio};

use tempfile::tempdir;

use crate::support::*;
use crate::{create, part};

#[test]
fn a_damaged_foreign_or_newer_file_is_refused_and_untouched() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("ptxgen.db");
    create(&path, &[&part(&["add", "cvt"])]);
    let whole = fs::read(&path).unwrap();
    let changed = |sql: &str| {
        fs::write(&path, &whole).unwrap();
        let script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
        succeeds(
            Command::new("python3")
                .args(["-c", script])
                .arg(&path)
                .arg(sql),
        );
        fs::read(&path).unwrap()
    };
    let cases = [
        (
            b"some text of somebody's".repeat(20),
            "not an SQLite database",
        ),
        (whole[..whole.len() / 2].to_vec(), "damaged"),
        (
            [&whole[..8192], &vec![0x55; whole.len() - 8192]].concat(),
            "damaged",
        ),
        (changed("PRAGMA application_id = 7"), "not one of ptxgen's"),
        (changed("PRAGMA user_version = 99"), "newer ptxgen"),
    ];
    for (bytes, why) in cases {
        fs::write(&path, &bytes).unwrap();
        for args in [
            &["query", "--opcode=add"][..],
            &["sql", "SELECT 1"],
            &["verify", "--force", "--opcode=add"],
        ] {
            assert_has(
                &fails(ptxgen_with_tools(folder.path()).args(args)),
                &[why, "ptxgen.db"],
            );
        }
        assert_eq!(
            files_in(folder.path()),
            [("ptxgen.db".to_owned(), bytes)].into()
        );
    }
}

#[test]
fn sql_cannot_write_or_attach() {
    let folder = tempdir().unwrap();
    create(&folder.path().join("ptxgen.db"), &[&part(&["add"])]);
    let before = files_in(folder.path());
    let statements = [
        "DELETE FROM candidate",
        "SELECT 1; DROP TABLE rule",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'copy.db'",
        "PRAGMA user_version = 5",
    ];
    for statement in statements {
        assert_has(
            &fails(ptxgen(folder.path()).args(["sql", statement])),
            &["only reads"],
        );
    }
    assert_eq!(files_in(folder.path()), before);
    let floor = "SELECT min_version, '=1+1' FROM form_support WHERE spelling = 'add.f32x2' AND target = 'sm_100'";
    assert_has(
        &succeeds(ptxgen(folder.path()).args(["sql", floor, "--format=csv"])),
        &["8.6,'=1+1"],
    );
}

#[test]
fn the_snapshot_answers_on_a_crowded_first_use_and_with_a_damaged_or_unusable_cache() {
    let folder = tempdir().unwrap();
    let count = |cache: &str| {
        let mut command = ptxgen(folder.path());
        command.env("PTXGEN_CACHE", cache).args([
            "query",
            "--opcode=set",
            "--format=plain",
            "--count",
        ]);
        command
    };
    let children: Vec<_> = (0..3)
        .map(|_| count("cache").stdout(Stdio::piped()).spawn().unwrap())
        .collect();
    for child in children {
        assert_eq!(child.wait_with_output().unwrap().stdout, b"3144\n");
    }
    let (name, bytes) = files_in(folder.path())
        .into_iter()
        .find(|(name, _)| name.ends_with(".db"))
        .unwrap();
    fs::write(
        folder.path().join(&name),
        [&bytes[..8192], &vec![0x55; bytes.len() - 8192]].concat(),
    )
    .unwrap();
    assert_eq!(succeeds(&mut count("cache")), "3144\n");
    // Nobody can make a folder inside a file, whereas root can write to a read-only one.
    assert_eq!(succeeds(&mut count(&format!("{name}/inside"))), "3144\n");
}
