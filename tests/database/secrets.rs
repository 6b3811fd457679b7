//! Databases that hold an address with a password and a token.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

use crate::support::*;

const SECRET: &str = "http://user:s3cret@host/page?token=s3cret";

/// A released database, after `sql` in which `?` is the secret address.
fn plant(path: &Path, sql: &str) {
    fs::copy(
        root().join("tests/released/pinned/3378db5/database.db"),
        path,
    )
    .unwrap();
    let script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
    let sql = format!(
        "PRAGMA secure_delete = off; {}",
        sql.replace('?', &format!("'{SECRET}'"))
    );
    succeeds(
        Command::new("python3")
            .args(["-c", script])
            .arg(path)
            .arg(sql),
    );
}

fn files_with_the_secret(folder: &Path) -> Vec<String> {
    let mut files = files_in(folder);
    files.retain(|_, bytes| String::from_utf8_lossy(bytes).contains("s3cret"));
    files.into_keys().collect()
}

#[test]
fn no_output_or_cached_copy_has_the_secret_and_only_a_read_only_file_keeps_it() {
    for (mode, left) in [(0o644, &[][..]), (0o444, &["ptxgen.db"])] {
        let folder = tempdir().unwrap();
        let (path, cache) = (folder.path().join("ptxgen.db"), folder.path().join("cache"));
        plant(&path, "UPDATE manual SET origin = ?");
        fs::create_dir(&cache).unwrap();
        fs::copy(&path, cache.join("snapshot-0123456789abcdef.db")).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        let mut printed = String::new();
        for line in [
            "info",
            "emit site",
            "emit json",
            "emit coverage",
            "sql SELECT*FROM[manual]",
        ] {
            let mut command = ptxgen(folder.path());
            command.env("PTXGEN_CACHE", &cache).args(line.split(' '));
            let output = command.output().unwrap();
            printed += &String::from_utf8_lossy(&[output.stdout, output.stderr].concat());
            assert!(output.status.success(), "{printed}");
        }
        assert_has(&printed, &["http://host/page", "change the password"]);
        assert!(!printed.contains("s3cret"), "{printed}");
        assert_eq!(files_with_the_secret(folder.path()), left);
    }
}

#[test]
fn the_first_write_clears_an_address_that_was_deleted_long_ago() {
    let folder = tempdir().unwrap();
    let deleted =
        "CREATE TABLE t AS SELECT hex(zeroblob(2000000)) || ? || hex(zeroblob(9000)); DROP TABLE t";
    plant(&folder.path().join("ptxgen.db"), deleted);
    assert_eq!(files_with_the_secret(folder.path()), ["ptxgen.db"]);
    succeeds(ptxgen_with_tools(folder.path()).args(["verify", "--force"]));
    assert_eq!(files_with_the_secret(folder.path()), [""; 0]);
}
