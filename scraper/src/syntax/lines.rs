//! Joins wrapped lines, and drops comments and captions.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

/// Rules of dashes, captions such as `Integer type:`, and remarks on a selector's default.
static REMARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?:-{3,}|[^=;{\[]* [^=;{\[]*(?::| types?)|(?:[.a-z]+ )?defaults to [.a-z0-9]+;?)$",
    )
    .unwrap()
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LineKind {
    Template,
    Definition,
}

#[derive(Debug)]
pub(super) struct Line {
    pub kind: LineKind,
    pub number: usize,
    /// The text, with single spaces.
    pub text: String,
    indent: usize,
    open_braces: i64,
    has_operands: bool,
}

pub(crate) fn without_comment(line: &str) -> &str {
    line.split("//").next().unwrap_or_default()
}

fn opcode(template: &str) -> Option<&str> {
    template.split(['.', '{', ' ']).next()
}

impl Line {
    /// A missing semicolon says nothing: many templates and most definitions lack one.
    fn goes_on_with(&self, text: &str, indent: usize) -> bool {
        if text.contains('=') || self.text.ends_with(';') {
            return false;
        }
        match self.kind {
            LineKind::Definition => self.open_braces > 0,
            LineKind::Template if opcode(text) == opcode(&self.text) => false,
            LineKind::Template => {
                indent > self.indent
                    || self.text.ends_with(',')
                    || text.starts_with(['[', '{', '.'])
            }
        }
    }

    fn append(&mut self, text: &str) {
        let more_qualifiers = self.kind == LineKind::Template
            && !self.has_operands
            && text.trim_start_matches('{').starts_with('.');
        if !self.text.is_empty() && !more_qualifiers {
            self.text.push(' ');
            self.has_operands = true;
        }
        self.text.push_str(text);
        self.has_operands |= text.contains(' ');
        self.open_braces += text
            .chars()
            .map(|c| i64::from(c == '{') - i64::from(c == '}'))
            .sum::<i64>();
    }
}

pub(super) fn logical_lines(block: &str) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for (number, physical) in (1..).zip(block.lines().map(without_comment)) {
        let indent = physical.len() - physical.trim_start().len();
        let text = physical.split_whitespace().join(" ");
        if text.is_empty() || REMARK.is_match(&text) {
            continue;
        }
        if !lines
            .last()
            .is_some_and(|line| line.goes_on_with(&text, indent))
        {
            let kind = if text.contains('=') {
                LineKind::Definition
            } else {
                LineKind::Template
            };
            lines.push(Line {
                kind,
                number,
                text: String::new(),
                indent,
                open_braces: 0,
                has_operands: false,
            });
        }
        if let Some(line) = lines.last_mut() {
            line.append(&text);
        }
    }
    lines
}
