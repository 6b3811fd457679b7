//! What a run leaves when it is killed as it writes a new database.

use std::fs;
use std::path::Path;

use tempfile::tempdir;

use crate::support::*;

fn hidden_files(folder: &Path) -> usize {
    let names = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    names
        .filter(|name| name.to_string_lossy().starts_with('.'))
        .count()
}

#[test]
fn the_next_run_deletes_a_half_written_file_from_the_cache_and_from_the_folder() {
    let folder = tempdir().unwrap();
    let cache = folder.path().join("cache");
    let mut info = ptxgen(folder.path());
    info.arg("info").env("PTXGEN_CACHE", &cache);
    let mut verify = ptxgen_with_tools(folder.path());
    verify
        .args(["verify", "--opcode=elect", "--force"])
        .env("PTXGEN_CACHE", &cache);

    for (mut command, place) in [(info, cache.as_path()), (verify, folder.path())] {
        assert_is_killed_writing(&command);
        assert_eq!(hidden_files(place), 1, "{command:?}");
        succeeds(&mut command);
        assert_eq!(hidden_files(place), 0, "{command:?}");
    }
}
