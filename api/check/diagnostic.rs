//! One thing that `check` says of one place.

use ptxgen_check::check::{Code, Finding, Severity};
use ptxgen_check::reader::{Lines, Position};
use ptxgen_isa_model::Target;
use serde::Serialize;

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
    /// The targets that the diagnostic holds for. The list is empty if it holds for any.
    pub targets: Vec<Target>,
    /// The first and the last line of the statement.
    #[serde(skip)]
    pub lines: [usize; 2],
    /// The text of the line, from the column on.
    #[serde(skip)]
    pub excerpt: String,
    /// The column, counted in characters.
    #[serde(skip)]
    pub character: usize,
}

impl Diagnostic {
    pub(super) fn new(finding: &Finding, offset: usize, lines: &Lines<'_>) -> Self {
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
}
