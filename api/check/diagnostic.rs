//! One thing that `check` says of one place.

use std::ops::Range;

use ptxgen_check::check::{Code, Finding, Severity};
use ptxgen_check::reader::{Lines, Position};
use ptxgen_hazards::{Site, SourceLine};
use ptxgen_isa_model::{Target, short_digest};
use serde::Serialize;

use super::excerpt::Excerpt;

const FINGERPRINT_BYTES: usize = 8;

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
    /// What to use on the targets that lack the form. Targets with the same advice share a sentence.
    pub help: Vec<String>,
    /// A hash of the code, the spelling and the statement's text. It does not depend on the file, the line, white space,
    /// the targets or the message's wording, so equal statements share it.
    pub fingerprint: String,
    /// For a hazard: the line of the statement's `.loc`, and then each line that this is inlined at.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub source: Vec<SourceLine>,
    /// For a hazard: the statement that this one conflicts with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<Site>,
    /// The first and the last line of the statement.
    #[serde(skip)]
    pub lines: [usize; 2],
    #[serde(skip)]
    pub excerpt: Excerpt,
    /// The columns of the excerpt's span, counted in characters from 1.
    #[serde(skip)]
    pub characters: Range<usize>,
}

impl Diagnostic {
    pub(crate) fn new(finding: &Finding, offset: usize, lines: &Lines<'_>) -> Self {
        let position = lines.position(offset);
        let excerpt = Excerpt::new(finding, offset, lines);
        let first = lines.character_column(offset);
        Self {
            severity: finding.severity,
            code: finding.code,
            position,
            message: finding.message.clone(),
            spelling: finding.subject.clone(),
            targets: Vec::new(),
            help: Vec::new(),
            fingerprint: fingerprint(finding, &excerpt),
            source: Vec::new(),
            other: None,
            lines: [position.line; 2],
            characters: first..first + excerpt.text[excerpt.span.clone()].chars().count(),
            excerpt,
        }
    }
}

fn fingerprint(finding: &Finding, excerpt: &Excerpt) -> String {
    let rest = &excerpt.text[excerpt.span.start..];
    let statement = rest.split_once(';').map_or(rest, |(before, _)| before);
    let mut statement: String = statement.split_whitespace().collect();
    // A place with no text, such as a whole file, has only its message to tell it from another.
    if excerpt.text.is_empty() {
        statement.clone_from(&finding.message);
    }
    let subject = finding.subject.as_deref().unwrap_or_default();
    let parts = [finding.code.name(), subject, &statement];
    short_digest(parts.join("\n"), FINGERPRINT_BYTES)
}
