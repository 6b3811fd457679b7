//! Reads the folder of templates that `emit custom` is given.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use ptxgen_codegen::export::SourceFile;
use ptxgen_codegen::templates::SUFFIX;
use walkdir::{DirEntry, WalkDir};

/// What tells one folder of templates from another: the way to it from `out`, which stays when a project moves.
pub fn source_name(templates: &Path, out: &Path) -> Result<String> {
    let (templates, out) = (std::path::absolute(templates)?, std::path::absolute(out)?);
    let shared = templates
        .components()
        .zip(out.components())
        .take_while(|(one, other)| one == other)
        .count();
    Ok(templates
        .iter()
        .skip(shared)
        .map(|part| part.to_string_lossy())
        .join("/"))
}

/// The files under a user's folder. Hidden ones and `out` are passed over.
pub fn read(folder: &Path, out: &Path) -> Result<Vec<SourceFile>> {
    let context = |path: &Path| format!("cannot read the templates at {}", path.display());
    let (root, out) = (
        folder.canonicalize().with_context(|| context(folder))?,
        out.canonicalize().ok(),
    );
    ensure!(
        Some(&root) != out.as_ref(),
        "--out is the folder of the templates; choose another"
    );
    let is_wanted = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        !is_hidden && Some(entry.path()) != out.as_deref()
    };
    let mut files = Vec::new();
    let entries = WalkDir::new(&root)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    for entry in entries.filter_entry(is_wanted) {
        let entry = entry.with_context(|| context(folder))?;
        if entry.file_type().is_dir() {
            continue;
        }
        let path = entry.path();
        ensure!(
            path.is_file(),
            "{} is neither a file nor a real folder",
            path.display()
        );
        let bytes = std::fs::read(path).with_context(|| context(path))?;
        let permissions = Some(
            path.metadata()
                .with_context(|| context(path))?
                .permissions(),
        );
        let parts = path.strip_prefix(&root)?.iter();
        let name = parts.map(|part| part.to_string_lossy()).join("/");
        files.push(SourceFile {
            path: name,
            bytes,
            permissions,
        });
    }
    ensure!(
        files.iter().any(|file| file.path.ends_with(SUFFIX)),
        "{} has no template; the name of one ends in {SUFFIX}, as in wrappers.h{SUFFIX}",
        folder.display()
    );
    Ok(files)
}
