//! The record of a module's kernels, and the host's code that `--host` makes from it.

mod generated;
mod record;

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

fn source(name: &str) -> String {
    fs::read_to_string(root().join("tests/rust/interface/crates").join(name)).unwrap()
}

/// Writes a package of one source file, beside the others of `workspace`.
fn package(
    workspace: &Path,
    name: &str,
    edition: u32,
    rest: &str,
    source: (&str, &str),
) -> PathBuf {
    let folder = workspace.join(name);
    let manifest = format!(
        "[package]\nname = \"{name}\"\nedition = \"{edition}\"\n[dependencies]\n\
         ptx-intrinsics = {{ path = {:?}, default-features = false }}\n{rest}\n",
        root().join("generated/ptx")
    );
    let (file, text) = source;
    fs::create_dir_all(folder.join("src")).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("src").join(file), text).unwrap();
    folder
}

/// A workspace of the kernels in `crates/`, and of the crates of their types.
fn workspace(name: &str) -> PathBuf {
    let folder = scratch(&format!("crates/{name}"));
    let manifest =
        "[workspace]\nmembers = [\"kernels\"]\nexclude = [\"launcher\"]\nresolver = \"3\"\n";
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    for (name, rest) in [
        ("geometry", ""),
        ("shared", "geometry.path = \"../geometry\""),
        (
            "kernels",
            "shared.path = \"../shared\"\n[features]\nunlike = []",
        ),
    ] {
        package(
            &folder,
            name,
            2024,
            rest,
            ("lib.rs", &source(&format!("{name}.rs"))),
        );
    }
    folder
}
