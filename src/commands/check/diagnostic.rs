//! One thing that `check` says of one place.

use itertools::Itertools;
use ptxgen::words::{counted, printable};
use ptxgen_check::check::{Code, Finding, Severity};
use ptxgen_check::reader::{Lines, Position};
use ptxgen_isa_model::Target;
use serde::Serialize;

use crate::output::{BOLD, DIM, ERROR, WARNING};

const LONGEST_EXCERPT: usize = 200;
/// Further into a line, bytes stand for characters, so that a module on one line takes linear time.
const LONGEST_COUNTED: usize = 10_000;

#[derive(Debug, Clone, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    #[serde(flatten)]
    pub position: Position,
    pub message: String,
    pub spelling: Option<String>,
    /// The targets that it holds for; none if it holds for any.
    pub targets: Vec<Target>,
    /// The first and the last line of its statement.
    #[serde(skip)]
    pub lines: [usize; 2],
    /// Its line, from its column on.
    #[serde(skip)]
    pub excerpt: String,
    /// Its column, counted in characters.
    #[serde(skip)]
    pub character: usize,
}

impl Diagnostic {
    pub fn new(finding: &Finding, offset: usize, lines: &Lines<'_>) -> Self {
        let position = lines.position(offset);
        let line = lines.line(position.line);
        let (before, after) = line
            .split_at_checked(position.column - 1)
            .unwrap_or((line, ""));
        Self {
            severity: finding.severity,
            code: finding.code,
            position,
            message: finding.message.clone(),
            spelling: finding.subject.clone(),
            targets: Vec::new(),
            lines: [position.line; 2],
            excerpt: after[..after.floor_char_boundary(LONGEST_EXCERPT)].to_owned(),
            character: if before.len() < LONGEST_COUNTED {
                before.chars().count() + 1
            } else {
                position.column
            },
        }
    }

    /// `more` counts the places with the same message that are not shown.
    pub fn text(&self, file: &str, more: usize) -> String {
        let Position { line, column } = self.position;
        let (style, severity) = match self.severity {
            Severity::Error => (ERROR, "error"),
            Severity::Warning => (WARNING.bold(), "warning"),
            Severity::Note => (BOLD, "note"),
        };
        let more = match more {
            0 => String::new(),
            _ => format!(" (and in {})", counted(more, "more place")),
        };
        let (message, code) = (printable(&self.message), self.code.name());
        let excerpt = printable(&self.excerpt.split_whitespace().join(" "));
        format!(
            "{file}:{line}:{column}: {style}{severity}:{style:#} {message}{more} [{code}]\n    {DIM}{excerpt}{DIM:#}\n"
        )
    }
}
