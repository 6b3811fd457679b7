//! Ties the statements of a module to lines of the user's Rust.
//!
//! LLVM's `.loc` names the innermost inlined function, which is mostly a wrapper or part of `core`.
//! Only its comment, under `-Zverbose-asm`, has the callers: `// a.rs:9:5 @[ b.rs:20:13 ]`.

use std::fmt;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::items::{
    ASSEMBLY_END, ASSEMBLY_START, FILE_ASSEMBLY_END, FILE_ASSEMBLY_START, Function,
};
use crate::ir::{Located, Position};
use crate::sources::Sources;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    file: PathBuf,
    /// Zero where LLVM has merged statements of several lines.
    line: u32,
    column: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}

/// For code whose file is not known, which must not get the line of the code before it.
const NO_LINE: &str = "\t.loc 1 0 0\n";

/// The files that the module's `.loc` directives count, from 1.
pub(super) struct Lines<'a> {
    sources: &'a Sources,
    files: Vec<PathBuf>,
}

impl<'a> Lines<'a> {
    /// Also gives the module without LLVM's comments and debug labels, and with each `.loc` on the
    /// user's innermost line, if it has one.
    pub fn read(ptx: &str, sources: &'a Sources) -> (Self, String) {
        let mut lines = Self {
            sources,
            files: Vec::new(),
        };
        let mut text = String::new();
        // A `global_asm!` may hold a compiler's output, with the comments that mark inline assembly.
        let (mut in_statement, mut in_file_scope) = (false, false);
        for line in ptx.lines() {
            let (code, comment) = line.split_once("//").unwrap_or((line, ""));
            in_statement |= line == ASSEMBLY_START;
            in_file_scope |= line.contains(FILE_ASSEMBLY_START);
            let in_assembly = in_statement || in_file_scope;
            match code.split_whitespace().next() {
                Some(".file") => {}
                Some(".loc") => text += &lines.directive(comment).unwrap_or(NO_LINE.into()),
                _ if in_assembly || comment.starts_with(" callseq ") => text.extend([line, "\n"]),
                Some(word) if is_debug_label(word) => {}
                None if !line.is_empty() => {}
                _ => text.extend([code.trim_end(), "\n"]),
            }
            in_statement &= line != ASSEMBLY_END;
            in_file_scope &= !line.contains(FILE_ASSEMBLY_END);
        }
        (lines, text)
    }

    fn directive(&mut self, comment: &str) -> Option<String> {
        let frames = comment.trim_end_matches([' ', ']']).split(" @[ ");
        let places: Vec<Place> = frames.filter_map(|frame| self.parse(frame)).collect();
        let users = places.iter().filter(|it| self.sources.is_users(&it.file));
        let place = users.min_by_key(|it| it.line == 0).or(places.first())?;
        let known = self.files.iter().position(|file| *file == place.file);
        let index = known.unwrap_or_else(|| {
            self.files.push(place.file.clone());
            self.files.len() - 1
        });
        Some(format!(
            "\t.loc {} {} {}\n",
            index + 1,
            place.line,
            place.column
        ))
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

    /// The user's line that gave a line of a function's body.
    pub fn place_of(&self, function: &Function, index: usize) -> Option<Place> {
        let (file, Position { line, column }) = directive_before(function, index)?;
        let file = self.files.get(file as usize - 1)?.clone();
        (line > 0 && self.sources.is_users(&file)).then_some(Place { file, line, column })
    }

    /// The module with the files that its `.loc` directives name.
    pub fn with_files(&self, mut ptx: String) -> String {
        for (index, file) in self.files.iter().enumerate() {
            ptx += &format!(".file {} \"{}\"\n", index + 1, escaped(file));
        }
        ptx
    }
}

/// The file's number and the position in the last `.loc` before a line of a function's body.
fn directive_before(function: &Function, index: usize) -> Option<(u32, Position)> {
    let mut earlier = function.body[..index].iter().rev();
    let directive = earlier.find_map(|line| line.strip_prefix("\t.loc "))?;
    let mut numbers = directive.split(' ').map(|number| number.parse().ok());
    let (file, line, column) = (numbers.next()??, numbers.next()??, numbers.next()??);
    Some((file, Position { line, column }))
}

/// The operation of the IR that gave a line of a function's body, if the candidates are all alike
/// or the line's position tells.
pub(super) fn source_of<T: Copy + PartialEq>(
    function: &Function,
    index: usize,
    candidates: &[&Located<T>],
) -> Option<T> {
    let mut all = candidates.iter().map(|candidate| candidate.operation);
    if let Ok(operation) = all.all_equal_value() {
        return Some(operation);
    }
    let (_, position) = directive_before(function, index)?;
    let here = candidates
        .iter()
        .filter(|candidate| position.line > 0 && candidate.positions.contains(&position));
    here.map(|candidate| candidate.operation)
        .all_equal_value()
        .ok()
}

pub(super) fn without_lines(ptx: &str) -> String {
    let lines = ptx.split_inclusive('\n');
    lines.filter(|line| !line.starts_with("\t.loc ")).collect()
}

fn is_debug_label(word: &str) -> bool {
    let prefixes = ["$L__tmp", "$L__func_", "$L__sec_"];
    word.ends_with(':') && prefixes.iter().any(|prefix| word.starts_with(prefix))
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
