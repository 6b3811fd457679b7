//! Compares an output with what is in a folder.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use super::difference::{Difference, State};
use super::error::OutputError;
use super::files::{Contents, Files};
use super::ledger::Ledger;
use super::names::{Stage, staged_path};
use super::{marker, released};

pub(super) struct Plan<'a> {
    pub files: &'a Files,
    pub differences: Vec<Difference>,
    /// The files that a killed run staged, in the order in which to delete them.
    pub leftovers: Vec<String>,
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

/// What is known of the files that an output has written into a folder.
struct History {
    output: &'static str,
    ledger_path: String,
    ledger: Ledger,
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
            });
        };

        let (ledger_path, new_ledger) = (Ledger::path(&files.owner()), Ledger::of(files));
        let ledger_text = new_ledger.text(output).map(Contents::of_text);
        let history = History {
            output,
            ledger_path: ledger_path.clone(),
            ledger: read_ledger(folder, &ledger_path, output)?,
        };

        for (path, file) in files
            .contents()
            .chain(ledger_text.iter().map(|text| (ledger_path.as_str(), text)))
        {
            match look(folder, path)? {
                PathContents::File(bytes) if history.is_current(path, &bytes, &file.bytes) => {
                    if !has_permissions(&folder.join(path), file) {
                        note(path, State::Changed);
                    }
                }
                PathContents::File(bytes) => match history.objection(path, &bytes) {
                    Some(State::PerhapsEdited)
                        if released::differs_only_in_version(&bytes, &file.bytes) =>
                    {
                        note(path, State::Changed)
                    }
                    objection => note(path, objection.unwrap_or(State::Changed)),
                },
                PathContents::Obstacle(part) => note(part, State::Obstacle),
                PathContents::Nothing => note(path, State::Missing),
            }
        }

        let mut old_paths: Vec<&str> = history.ledger.paths().collect();
        if ledger_text.is_none() {
            old_paths.push(&ledger_path);
        }
        for path in old_paths {
            if files.contents_of(path).is_none()
                && let PathContents::File(bytes) = look(folder, path)?
            {
                match history.objection(path, &bytes) {
                    Some(State::Foreign) => {}
                    objection => note(path, objection.unwrap_or(State::Stale)),
                }
            }
        }
        let listed = history.ledger.union(&new_ledger);
        Ok(Self {
            files,
            differences: differences.into_iter().collect(),
            leftovers: leftovers(folder, &ledger_path, &listed, output)?,
            old_ledger: history.ledger,
            new_ledger,
        })
    }
}

impl History {
    /// Whether a file has the wanted bytes, apart from line ends that a checkout gave it.
    fn is_current(&self, path: &str, found: &[u8], wanted: &[u8]) -> bool {
        // If the ledger lists the file as it is, the output chose its line ends, and now wants others.
        found == wanted
            || (without_crlf(found).is_some_and(|bytes| bytes == wanted)
                && !self.ledger.lists(path, found))
    }

    /// Why a file may not be replaced or deleted, unless it is as the output wrote it.
    fn objection(&self, path: &str, bytes: &[u8]) -> Option<State> {
        let is_marked = marker::is_marked(self.output, bytes);
        let was_written =
            |bytes: &[u8]| self.ledger.lists(path, bytes) || (is_marked && released::wrote(bytes));
        if (is_marked && path == self.ledger_path)
            || was_written(bytes)
            || without_crlf(bytes).is_some_and(|bytes| was_written(&bytes))
        {
            None
        } else if self.ledger.has_hash_of(path) {
            Some(State::Edited)
        } else if is_marked {
            Some(State::PerhapsEdited)
        } else {
            Some(State::Foreign)
        }
    }
}

/// A text as it was before a checkout gave it CRLF line ends. Nothing if it has none.
fn without_crlf(bytes: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(bytes).ok()?;
    if !text.contains("\r\n") {
        return None;
    }
    Some(text.replace("\r\n", "\n").into_bytes())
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

/// The files that a killed run staged. A run that changes the ledger stages the interim one before
/// any file, so that lists whatever `listed` does not. It comes last, for a run that is killed again.
fn leftovers(
    folder: &Path,
    ledger_path: &str,
    listed: &Ledger,
    output: &str,
) -> Result<Vec<String>, OutputError> {
    let interim_path = staged_path(ledger_path, Stage::Interim);
    let listed = listed.union(&read_ledger(folder, &interim_path, output)?);
    let places = listed.paths().chain([ledger_path]);
    Ok(places
        .map(|path| staged_path(path, Stage::Final))
        .chain([interim_path])
        .filter(|path| matches!(look(folder, path), Ok(PathContents::File(_))))
        .collect())
}
