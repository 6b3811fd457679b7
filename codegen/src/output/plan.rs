//! Compares an output with what is in a folder.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fmt, fs, io};

use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use super::error::OutputError;
use super::files::{Contents, Files};
use super::ledger::Ledger;
use super::marker;
use super::names::STAGED_SUFFIX;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Missing,
    Changed,
    /// The output wrote it, and no longer has it.
    Stale,
    /// Something that the output did not write stands where it needs a file or a folder.
    Foreign,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Missing => "missing",
            Self::Changed => "changed",
            Self::Stale => "stale",
            Self::Foreign => "not written by ptxgen",
        })
    }
}

/// A path, from the folder, that is not as an output has it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Difference {
    pub output: &'static str,
    pub path: String,
    pub state: State,
}

pub(super) struct Plan<'a> {
    pub files: &'a Files,
    pub differences: Vec<Difference>,
    pub old_ledger: Ledger,
    pub new_ledger: Ledger,
}

/// What is at a path.
enum PathContents<'a> {
    Nothing,
    File(Vec<u8>),
    /// A link, or something of the wrong kind, at this leading part of the path.
    Obstacle(&'a str),
}

impl<'a> Plan<'a> {
    pub fn new(folder: &Path, files: &'a Files) -> Result<Self, OutputError> {
        let output = files.output();
        let mut differences = BTreeSet::new();
        let mut note = |path: &str, state| {
            differences.insert(Difference {
                output,
                path: path.to_owned(),
                state,
            })
        };

        let (ledger_path, new_ledger) = (Ledger::path(&files.owner()), Ledger::of(files));
        let ledger_text = new_ledger.text(output).map(Contents::of_text);
        let old_ledger = read_ledger(folder, &ledger_path, output)?;
        // Release 0.1.0 had one ledger for all sources. What that lists may be replaced, but may be another's.
        let shared_ledger = read_ledger(folder, &Ledger::path(output), output)?;
        let owns = |path: &str, bytes: &[u8]| {
            marker::is_marked(output, bytes)
                || old_ledger.lists(path, bytes)
                || shared_ledger.lists(path, bytes)
        };

        for (path, file) in files
            .contents()
            .chain(ledger_text.iter().map(|text| (ledger_path.as_str(), text)))
        {
            match look(folder, path)? {
                PathContents::File(bytes) if bytes == file.bytes => {
                    if has_permissions(&folder.join(path), file) {
                        continue;
                    }
                    note(path, State::Changed)
                }
                PathContents::File(bytes) if owns(path, &bytes) => note(path, State::Changed),
                PathContents::File(_) => note(path, State::Foreign),
                PathContents::Obstacle(part) => note(part, State::Foreign),
                PathContents::Nothing => note(path, State::Missing),
            };
        }

        let unneeded_ledger = ledger_text.is_none().then_some(ledger_path.as_str());
        for path in old_ledger
            .paths()
            .chain(unneeded_ledger)
            .filter(|path| files.contents_of(path).is_none())
        {
            if matches!(look(folder, path)?, PathContents::File(bytes) if owns(path, &bytes)) {
                note(path, State::Stale);
            }
        }
        for path in &staged_files(folder, files)? {
            note(path, State::Stale);
        }
        Ok(Self {
            files,
            differences: differences.into_iter().collect(),
            old_ledger,
            new_ledger,
        })
    }
}

fn read_ledger(folder: &Path, path: &str, output: &str) -> Result<Ledger, OutputError> {
    Ok(match look(folder, path)? {
        PathContents::File(bytes) if marker::is_marked(output, &bytes) => {
            Ledger::parse(&String::from_utf8_lossy(&bytes))
        }
        _ => Ledger::default(),
    })
}

fn has_permissions(path: &Path, file: &Contents) -> bool {
    let has = |wanted: &fs::Permissions| {
        fs::metadata(path).is_ok_and(|found| found.permissions() == *wanted)
    };
    file.permissions.iter().all(has)
}

/// Reads a file without following any link below `folder`.
fn look<'a>(folder: &Path, path: &'a str) -> Result<PathContents<'a>, OutputError> {
    for end in path
        .match_indices('/')
        .map(|(slash, _)| slash)
        .chain([path.len()])
    {
        let (part, is_last) = (&path[..end], end == path.len());
        let place = folder.join(part);
        match fs::symlink_metadata(&place) {
            Ok(found) if (is_last && found.is_file()) || (!is_last && found.is_dir()) => {}
            Ok(_) => return Ok(PathContents::Obstacle(part)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(PathContents::Nothing);
            }
            Err(error) => return Err(OutputError::io("read", &place)(error)),
        }
    }
    let place = folder.join(path);
    fs::read(&place)
        .map(PathContents::File)
        .map_err(OutputError::io("read", &place))
}

/// What a killed run has left, in those folders under `folder` where the output puts files with its marker.
fn staged_files(folder: &Path, files: &Files) -> Result<Vec<String>, OutputError> {
    let marked = files
        .iter()
        .filter(|(_, text)| marker::is_marked(files.output(), text.as_bytes()));
    let tops: BTreeSet<&str> = marked
        .filter_map(|(path, _)| Some(path.split_once('/')?.0))
        .collect();
    let is_searched = |entry: &DirEntry| {
        let is_tools = entry.file_type().is_dir() && is_a_tools_folder(entry.path());
        entry.file_name().to_str().is_some() && !is_tools
    };
    let mut found = Vec::new();
    for top in tops {
        let root = folder.join(top);
        if fs::symlink_metadata(&root).is_err() {
            continue;
        }
        let walk = WalkDir::new(&root).follow_root_links(false);
        for entry in walk.into_iter().filter_entry(is_searched) {
            let entry = entry.map_err(|error| cannot_list(&root, error))?;
            if entry.file_type().is_file() && is_staged_by(files.output(), &entry) {
                let path = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                found.push(path.iter().map(|part| part.to_string_lossy()).join("/"));
            }
        }
    }
    Ok(found)
}

fn cannot_list(root: &Path, error: walkdir::Error) -> OutputError {
    let path = error.path().unwrap_or(root).to_owned();
    // Only a loop of links has no I/O error, and no link is followed.
    let source = error
        .into_io_error()
        .unwrap_or_else(|| io::ErrorKind::Other.into());
    OutputError::io("list", &path)(source)
}

fn is_staged_by(output: &str, file: &DirEntry) -> bool {
    // A run that is killed just after it creates the file leaves that without a marker.
    let is_empty = || file.metadata().is_ok_and(|metadata| metadata.len() == 0);
    let is_marked = || marker::file_is_marked(output, file.path()).unwrap_or(false);
    file.file_name().to_string_lossy().ends_with(STAGED_SUFFIX) && (is_empty() || is_marked())
}

/// Cargo and version control keep copies of generated files, markers and all.
fn is_a_tools_folder(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.')
        || folder.join("CACHEDIR.TAG").exists()
        || (name == "target" && folder.with_file_name("Cargo.toml").exists())
}
