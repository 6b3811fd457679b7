//! What was written against a release keeps working. The README beside this file lists it.

mod commands;
mod cpp;
mod database;
mod output;
#[allow(dead_code, reason = "the scraper's tests use the rest")]
#[path = "../scrape/page.rs"]
mod page;
mod programs;
mod rust;
mod signatures;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;

use support::*;

/// The commit of each release, oldest first.
const RELEASES: [&str; 2] = ["3378db5", "422ac75"];
const NEWEST: &str = RELEASES[RELEASES.len() - 1];

/// Starts the present program, or a release's, in a folder.
type Program = dyn Fn(&Path) -> Command;

fn pinned(release: &str, name: &str) -> PathBuf {
    root()
        .join("tests/released/pinned")
        .join(release)
        .join(name)
}

#[test]
#[ignore = "it writes the newest release's pins, with the program that PTXGEN_RELEASE names"]
fn pin() {
    let program = |folder: &Path| {
        let mut command =
            Command::new(std::env::var_os("PTXGEN_RELEASE").expect("set PTXGEN_RELEASE"));
        command
            .current_dir(folder)
            .env("PTXGEN_CACHE", scratch("cache-released"))
            .env("CUDA_HOME", cuda_home());
        command
    };
    database::pin(&program);
    commands::pin(&program);
    rust::pin(&program);
    cpp::pin(&program);
}
