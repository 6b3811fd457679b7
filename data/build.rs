//! Lists the files of each folder for `src/lib.rs`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for folder in ["curated", "snapshot"] {
        println!("cargo::rerun-if-changed={folder}");
        let mut names = Vec::new();
        list(&package.join(folder), "", &mut names)?;
        names.sort();
        let mut rows = String::new();
        for name in names {
            let path = format!("/{folder}/{name}");
            rows += &format!(
                "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),\n"
            );
        }
        fs::write(out.join(format!("{folder}.rs")), format!("&[{rows}]"))?;
    }
    Ok(())
}

/// Adds the path of each file under `folder`, after `prefix`. Hidden files are an editor's, and are left out.
fn list(folder: &Path, prefix: &str, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().is_dir() {
            list(&entry.path(), &format!("{prefix}{name}/"), names)?;
        } else if !name.starts_with('.') {
            names.push(format!("{prefix}{name}"));
        }
    }
    Ok(())
}
