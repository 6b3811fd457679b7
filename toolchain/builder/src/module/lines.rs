//! Ties the statements of a module to lines of the user's Rust.
//!
//! LLVM's `.loc` names the innermost inlined function, which is mostly a wrapper or part of `core`.
//! Only its comment, under `-Zverbose-asm`, has the callers: `// a.rs:9:5 @[ b.rs:20:13 ]`.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::step::Step;
use crate::ir::{Located, Position};
use crate::sources::Sources;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub file: PathBuf,
    /// The line is zero where LLVM has merged statements of several lines.
    pub line: u32,
    column: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}

/// The directive for code whose file is not known, which must not get the line of the code before it.
const NO_LINE: &str = ".loc 1 0 0";

/// The files that the module's `.loc` directives count, from 1.
pub(super) struct Lines<'a> {
    sources: &'a Sources,
    files: Vec<PathBuf>,
    /// The places into which some of `core::fmt` was inlined.
    formatting: BTreeSet<Place>,
}

impl<'a> Lines<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self {
            sources,
            files: Vec::new(),
            formatting: BTreeSet::new(),
        }
    }

    /// The `.loc` of the user's innermost line in one of LLVM's comments, or else of its first line.
    pub fn directive(&mut self, comment: &str) -> String {
        let frames = comment.trim_end_matches([' ', ']']).split(" @[ ");
        let places: Vec<Place> = frames.filter_map(|frame| self.parse(frame)).collect();
        let users = places.iter().filter(|it| self.sources.is_users(&it.file));
        let Some(place) = users.min_by_key(|it| it.line == 0).or(places.first()) else {
            return NO_LINE.into();
        };
        let is_in_fmt = |it: &Place| it.file.ancestors().any(|it| it.ends_with("core/src/fmt"));
        if places.iter().any(is_in_fmt) {
            self.formatting.insert(place.clone());
        }
        let known = self.files.iter().position(|file| *file == place.file);
        let index = known.unwrap_or_else(|| {
            self.files.push(place.file.clone());
            self.files.len() - 1
        });
        format!(".loc {} {} {}", index + 1, place.line, place.column)
    }

    /// Reads `file:line:column`, or `file:line`.
    fn parse(&self, frame: &str) -> Option<Place> {
        let number = |text: &str| -> Option<(String, u32)> {
            let (before, digits) = text.rsplit_once(':')?;
            Some((before.to_owned(), digits.parse().ok()?))
        };
        let (before, last) = number(frame.trim())?;
        let (file, line, column) = match number(&before) {
            Some((file, line)) => (file, line, last),
            None => (before, last, 0),
        };
        let file = self.sources.path(&file, line, column)?.to_owned();
        Some(Place { file, line, column })
    }

    /// The user's line that gave an instruction.
    pub fn place_of(&self, step: &Step<'_>) -> Option<Place> {
        let Position { line, column } = position_of(step)?;
        let number = usize::try_from(step.location?.file).ok()?;
        let file = self.files.get(number.checked_sub(1)?)?.clone();
        self.sources
            .is_users(&file)
            .then_some(Place { file, line, column })
    }

    /// Whether the code at a place formats, as that of `write!` does.
    pub fn formats_at(&self, place: &Place) -> bool {
        self.formatting.contains(place)
    }

    /// The module with the files that its `.loc` directives name.
    pub fn with_files(&self, mut ptx: String) -> String {
        for (index, file) in self.files.iter().enumerate() {
            ptx += &format!(".file {} \"{}\"\n", index + 1, escaped(file));
        }
        ptx
    }
}

/// The position of an instruction, unless LLVM has merged it from several lines.
fn position_of(step: &Step<'_>) -> Option<Position> {
    let location = step.location.filter(|it| it.line > 0)?;
    Some(Position {
        line: location.line.try_into().ok()?,
        column: location.column.try_into().ok()?,
    })
}

/// The operation of the IR that gave an instruction, if the candidates are all alike or the
/// instruction's position tells.
pub(super) fn source_of<T: Copy + PartialEq>(
    step: &Step<'_>,
    candidates: &[&Located<T>],
) -> Option<T> {
    if let Ok(operation) = candidates.iter().map(|it| it.operation).all_equal_value() {
        return Some(operation);
    }
    let position = position_of(step)?;
    let here = candidates
        .iter()
        .filter(|it| it.positions.contains(&position));
    here.map(|it| it.operation).all_equal_value().ok()
}

/// PTX is ASCII, and its strings take C's escapes.
fn escaped(file: &Path) -> String {
    let bytes = file.as_os_str().as_encoded_bytes().iter();
    bytes
        .map(|&byte| match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
            _ => format!("\\{byte:03o}"),
        })
        .collect()
}
