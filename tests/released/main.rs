//! What was written against a release keeps working. The README beside this file lists it.

mod commands;
mod database;
mod functions;
#[allow(dead_code, reason = "the scraper's tests use the rest")]
#[path = "../scrape/page.rs"]
mod page;
mod programs;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;

use support::*;

/// Starts the present program, or a release's, in a folder.
type Program = dyn Fn(&Path) -> Command;

fn pinned(name: &str) -> PathBuf {
    root().join("tests/released/pinned").join(name)
}

#[test]
#[ignore = "it writes pinned/, with the program that PTXGEN_RELEASE names"]
fn pin() {
    let release = |folder: &Path| {
        let mut command =
            Command::new(std::env::var_os("PTXGEN_RELEASE").expect("set PTXGEN_RELEASE"));
        command
            .current_dir(folder)
            .env("PTXGEN_CACHE", scratch("cache-released"))
            .env("CUDA_HOME", cuda_home());
        command
    };
    database::pin(&release);
    commands::pin(&release);
    functions::pin(&release);
}
