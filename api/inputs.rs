//! What `check` and `census` read: files, folders, and text that is in no file.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ignore::WalkBuilder;
use ptxgen_sources::{Language, MAX_BYTES, NotText};

use crate::notices::Notices;
use crate::words::printable;

pub(crate) const LANGUAGES: &str = "PTX, C, C++, CUDA, Rust, Python or Julia";

#[derive(Debug, Clone)]
pub enum Input {
    /// A file, or a folder to search for sources.
    Path(PathBuf),
    /// The contents of a file that need not exist. The name's extension tells the language.
    InMemory { name: PathBuf, bytes: Vec<u8> },
}

impl Input {
    pub fn in_memory(name: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        Self::InMemory {
            name: name.into(),
            bytes: bytes.into(),
        }
    }
}

/// One file to read.
#[derive(Debug)]
pub(crate) struct Entry<'a> {
    pub path: PathBuf,
    /// Whether the user named the file, and not only a folder above it.
    pub is_named: bool,
    in_memory: Option<&'a [u8]>,
}

/// Lists each named file, and the sources under each named folder once.
pub(crate) fn find<'a>(inputs: &'a [Input], notices: &Notices) -> Vec<Entry<'a>> {
    let (mut entries, mut seen) = (Vec::new(), HashSet::new());
    let real_path = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    for input in inputs {
        match input {
            Input::InMemory { name, bytes } => {
                entries.push(Entry {
                    path: name.clone(),
                    is_named: true,
                    in_memory: Some(bytes),
                });
            }
            Input::Path(folder) if folder.is_dir() => {
                for path in sources_under(folder, notices) {
                    if seen.insert(real_path(&path)) {
                        entries.push(Entry {
                            path,
                            is_named: false,
                            in_memory: None,
                        });
                    }
                }
            }
            Input::Path(path) => {
                seen.insert(real_path(path));
                entries.push(Entry {
                    path: path.clone(),
                    is_named: true,
                    in_memory: None,
                });
            }
        }
    }
    entries
}

fn sources_under(folder: &Path, notices: &Notices) -> Vec<PathBuf> {
    let (mut files, mut faults) = walk(folder, true);
    // A folder that is itself ignored, as a virtual environment is, is read if it is named.
    if files.is_empty() {
        (files, faults) = walk(folder, false);
    }
    for fault in faults {
        notices.warn(printable(&format!("passed over: {fault}")));
    }
    files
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

impl<'a> Entry<'a> {
    pub fn name(&self) -> String {
        self.path.to_string_lossy().into_owned()
    }

    /// Returns the number of bytes, or 0 if that is not known.
    pub fn size(&self) -> u64 {
        match self.in_memory {
            Some(bytes) => bytes.len() as u64,
            None => self.path.metadata().map_or(0, |it| it.len()),
        }
    }

    pub fn bytes(&self) -> Result<Cow<'a, [u8]>> {
        if let Some(bytes) = self.in_memory {
            return Ok(bytes.into());
        }
        let file = std::fs::File::open(&self.path).context("cannot open it")?;
        let (size, limit) = (file.metadata()?.len(), MAX_BYTES as u64);
        ensure!(size <= limit, NotText::TooLarge);
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(limit + 1)
            .read_to_end(&mut bytes)
            .context("cannot read it")?;
        Ok(bytes.into())
    }

    /// Warns that a file in a folder cannot be read. A file with no extension was only guessed to be a source.
    pub fn pass_over(&self, error: &anyhow::Error, notices: &Notices) {
        if self.path.extension().is_some() {
            notices.warn(printable(&format!(
                "{} is passed over: {error:#}",
                self.name()
            )));
        }
    }
}
