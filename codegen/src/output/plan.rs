//! Compares an output with what is in a folder.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fmt, fs, io};

use super::ledger::Ledger;
use super::{Files, OutputError, marker};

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
enum Found<'a> {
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

        let (ledger_path, new_ledger) = (Ledger::path(output), Ledger::of(files));
        let ledger_text = new_ledger.text(output);
        let old_ledger = match look(folder, &ledger_path)? {
            Found::File(bytes) if marker::is_marked(output, &bytes) => {
                Ledger::parse(&String::from_utf8_lossy(&bytes))
            }
            _ => Ledger::default(),
        };
        let owns = |path: &str, bytes: &[u8]| {
            marker::is_marked(output, bytes) || old_ledger.lists(path, bytes)
        };

        for (path, text) in files.iter().chain(
            ledger_text
                .as_deref()
                .map(|text| (ledger_path.as_str(), text)),
        ) {
            match look(folder, path)? {
                Found::File(bytes) if bytes == text.as_bytes() => continue,
                Found::File(bytes) if owns(path, &bytes) => note(path, State::Changed),
                Found::File(_) => note(path, State::Foreign),
                Found::Obstacle(part) => note(part, State::Foreign),
                Found::Nothing => note(path, State::Missing),
            };
        }

        let unneeded_ledger = ledger_text.is_none().then_some(ledger_path.as_str());
        for path in old_ledger
            .paths()
            .chain(unneeded_ledger)
            .filter(|path| files.get(path).is_none())
        {
            if matches!(look(folder, path)?, Found::File(bytes) if owns(path, &bytes)) {
                note(path, State::Stale);
            }
        }
        for path in marked_files(folder, files)?
            .iter()
            .filter(|path| files.get(path).is_none())
        {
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

/// Reads a file without following any link below `folder`.
fn look<'a>(folder: &Path, path: &'a str) -> Result<Found<'a>, OutputError> {
    for end in path
        .match_indices('/')
        .map(|(slash, _)| slash)
        .chain([path.len()])
    {
        let (part, is_last) = (&path[..end], end == path.len());
        let place = folder.join(part);
        match fs::symlink_metadata(&place) {
            Ok(found) if (is_last && found.is_file()) || (!is_last && found.is_dir()) => {}
            Ok(_) => return Ok(Found::Obstacle(part)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Found::Nothing),
            Err(error) => return Err(OutputError::io("read", &place)(error)),
        }
    }
    let place = folder.join(path);
    fs::read(&place)
        .map(Found::File)
        .map_err(OutputError::io("read", &place))
}

/// The files with the output's marker, in those folders under `folder` where it puts such files.
fn marked_files(folder: &Path, files: &Files) -> Result<Vec<String>, OutputError> {
    let marked = files
        .iter()
        .filter(|(_, text)| marker::is_marked(files.output(), text.as_bytes()));
    let tops: BTreeSet<&str> = marked
        .filter_map(|(path, _)| Some(path.split_once('/')?.0))
        .collect();
    let mut pending: Vec<String> = tops.into_iter().map(str::to_owned).collect();
    let mut found = Vec::new();
    while let Some(path) = pending.pop() {
        let place = folder.join(&path);
        let Ok(metadata) = fs::symlink_metadata(&place) else {
            continue;
        };
        if metadata.is_dir() && !is_a_tools_folder(&place) {
            for entry in fs::read_dir(&place).map_err(OutputError::io("list", &place))? {
                let name = entry.map_err(OutputError::io("list", &place))?.file_name();
                pending.extend(name.to_str().map(|name| format!("{path}/{name}")));
            }
        } else if metadata.is_file()
            && marker::file_is_marked(files.output(), &place).unwrap_or(false)
        {
            found.push(path);
        }
    }
    Ok(found)
}

/// Cargo and version control keep copies of generated files, markers and all.
fn is_a_tools_folder(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.')
        || folder.join("CACHEDIR.TAG").exists()
        || (name == "target" && folder.with_file_name("Cargo.toml").exists())
}
