//! Tells cargo about the embedded folders, and names the rules that this build expands by.

#[path = "build/rules_hash.rs"]
mod rules_hash;

use std::path::Path;
use std::{fs, io};

/// One of the symbolic links to `data/curated/`. A checkout without links has its target's path as its text.
const LINK: &str = "isa-db/model/src/handling.toml";

fn main() -> io::Result<()> {
    if fs::read(LINK).is_ok_and(|text| text.starts_with(b"../")) {
        println!(
            "cargo::error=this checkout has lost its symbolic links; clone it again with `git clone -c core.symlinks=true`"
        );
    }
    for folder in ["data", "migrations", "templates"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let rules = rules_hash::of(Path::new("data"))?;
    println!("cargo::rustc-env=PTXGEN_RULES={rules}");
    Ok(())
}
