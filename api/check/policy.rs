//! Which diagnostics a project leaves out or counts as errors.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use itertools::Itertools;
use ptxgen_check::check::{Code, Severity};
use ptxgen_check::reader::Lines;

use super::diagnostic::Diagnostic;
use crate::notices::Notices;
use crate::words::printable;

const MARKER: &str = "ptxgen: allow";
const COMMENT_STARTS: [&str; 4] = ["//", "/*", "#=", "#"];

pub struct Policy<'a> {
    allowed: &'a [Code],
    denied: &'a [Code],
    notices: &'a Notices,
}

/// A comment that silences a statement.
struct Comment {
    codes: Vec<Code>,
    /// Whether the comment has a line to itself, and so speaks of the next.
    is_alone: bool,
}

impl<'a> Policy<'a> {
    pub fn new(allowed: &'a [Code], denied: &'a [Code], notices: &'a Notices) -> Result<Self> {
        if let Some(code) = allowed.iter().find(|code| denied.contains(code)) {
            bail!(
                "both --allow and --deny name `{}`; give it to one",
                code.name()
            );
        }
        Ok(Self {
            allowed,
            denied,
            notices,
        })
    }

    /// Applies the request, and the comments in `text`.
    pub fn apply(
        &self,
        diagnostics: &mut Vec<Diagnostic>,
        file: &str,
        text: &str,
        lines: &Lines<'_>,
    ) {
        let comments = comments(file, text, lines, self.notices);
        diagnostics.retain(|diagnostic| {
            let [first, last] = diagnostic.lines;
            let mut near = comments.range(first - 1..=last.max(first));
            let is_silenced = near.any(|(&line, comment)| {
                comment.codes.contains(&diagnostic.code) && (line >= first || comment.is_alone)
            });
            !is_silenced && !self.allowed.contains(&diagnostic.code)
        });
        for diagnostic in diagnostics
            .iter_mut()
            .filter(|it| self.denied.contains(&it.code))
        {
            diagnostic.severity = Severity::Error;
        }
    }
}

/// Finds the comments that silence a statement, by their lines.
fn comments(
    file: &str,
    text: &str,
    lines: &Lines<'_>,
    notices: &Notices,
) -> BTreeMap<usize, Comment> {
    let mut comments = BTreeMap::new();
    let numbers = text
        .match_indices(MARKER)
        .map(|(offset, _)| lines.position(offset).line);
    for number in numbers.dedup() {
        let (before, after) = lines.line(number).split_once(MARKER).unwrap_or_default();
        let Some(code) = COMMENT_STARTS
            .iter()
            .find_map(|start| before.trim_end().strip_suffix(start))
        else {
            continue;
        };
        let known = |name: &str| {
            let code = name.trim().parse::<Code>().ok();
            if code.is_none() {
                let codes = Code::ALL.iter().map(|code| code.name()).join(", ");
                notices.warn(printable(&format!(
                    "{file}:{number}: `{}` is no code; the codes are {codes}",
                    name.trim()
                )));
            }
            code
        };
        let codes = match after.trim_start().strip_prefix('(') {
            Some(list) => list
                .split(')')
                .take(1)
                .flat_map(|names| names.split(','))
                .filter_map(known)
                .collect(),
            None => Code::ALL.to_vec(),
        };
        let is_alone = code.trim().is_empty();
        comments.insert(number, Comment { codes, is_alone });
    }
    comments
}
