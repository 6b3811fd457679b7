//! Finds and reads the files that `check` and `census` are given.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ignore::WalkBuilder;
use ptxgen::words::printable;
use ptxgen_check::source::{Define, Language, MAX_BYTES, NotText, text_of};

use crate::output::warn;

pub const LANGUAGES: &str = "PTX, C, C++, CUDA, Rust, Python or Julia";

/// The flags that decide the macros of C.
#[derive(Debug, clap::Args)]
pub struct Macros {
    /// Define a macro of C
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    define: Vec<Define>,
    /// Take a macro of C as not defined
    #[arg(short = 'U', long, value_name = "NAME")]
    undefine: Vec<Define>,
}

impl Macros {
    pub fn defines(&self) -> Vec<Define> {
        let undefined = self.undefine.iter().cloned().map(Define::undefined);
        self.define.iter().cloned().chain(undefined).collect()
    }
}

#[derive(Debug)]
pub struct Entry {
    pub path: PathBuf,
    /// Whether the user named it, and not only a folder above it.
    pub is_named: bool,
}

/// Each named file, and the sources under each named folder, once.
pub fn find(paths: &[PathBuf]) -> Vec<Entry> {
    let mut entries = Vec::new();
    for path in paths {
        if !path.is_dir() {
            let path = path.clone();
            entries.push(Entry {
                path,
                is_named: true,
            });
            continue;
        }
        let (mut files, mut faults) = walk(path, true);
        // A folder that is itself ignored, as a virtual environment is, is read if it is named.
        if files.is_empty() {
            (files, faults) = walk(path, false);
        }
        for fault in faults {
            warn(&printable(&format!("passed over: {fault}")));
        }
        entries.extend(files.into_iter().map(|path| Entry {
            path,
            is_named: false,
        }));
    }
    let mut seen = HashSet::new();
    entries.retain(|entry| {
        let is_new = seen.insert(
            entry
                .path
                .canonicalize()
                .unwrap_or_else(|_| entry.path.clone()),
        );
        is_new || entry.is_named
    });
    entries
}

/// Follows links, and passes over what is hidden or what a `.gitignore` lists.
fn walk(folder: &Path, reads_outer_lists: bool) -> (Vec<PathBuf>, Vec<ignore::Error>) {
    let mut builder = WalkBuilder::new(folder);
    builder
        .follow_links(true)
        .require_git(false)
        .git_global(false)
        .ignore(false)
        .parents(reads_outer_lists)
        .sort_by_file_name(Ord::cmp);
    let (mut files, mut faults) = (Vec::new(), Vec::new());
    for entry in builder.build() {
        match entry {
            Ok(entry) if entry.path().is_file() && Language::of(entry.path()).is_some() => {
                files.push(entry.into_path());
            }
            Ok(_) => {}
            Err(fault) => faults.push(fault),
        }
    }
    (files, faults)
}

impl Entry {
    pub fn name(&self) -> String {
        self.path.to_string_lossy().into_owned()
    }

    pub fn read(&self) -> Result<String> {
        Ok(text_of(&self.bytes()?)?.text.into_owned())
    }

    /// `-` is standard input.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        let (mut bytes, limit) = (Vec::new(), MAX_BYTES as u64);
        if self.path == Path::new("-") {
            std::io::stdin().take(limit + 1).read_to_end(&mut bytes)?;
        } else {
            let file = std::fs::File::open(&self.path).context("cannot open it")?;
            let size = file.metadata()?.len();
            ensure!(size <= limit, NotText::TooLarge);
            bytes.reserve(size as usize + 1);
            file.take(limit + 1)
                .read_to_end(&mut bytes)
                .context("cannot read it")?;
        }
        Ok(bytes)
    }

    /// Says that a file in a folder cannot be read. One with no extension was only guessed to be a source.
    pub fn pass_over(&self, error: &anyhow::Error) {
        if self.path.extension().is_some() {
            warn(&printable(&format!(
                "{} is passed over: {error:#}",
                self.name()
            )));
        }
    }
}
