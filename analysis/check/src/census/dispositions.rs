//! A project's own statement of how it reaches each operation, held against the list of operations.

use std::collections::BTreeMap;

use itertools::Itertools;
use ptxgen_binding::likeness::nearest;
use ptxgen_isa_model::expr::glob;
use ptxgen_isa_model::{Manual, SectionKind};
use serde::de::Error;
use serde::{Deserialize, Serialize};
use toml::Spanned;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dispositions {
    pub title: Option<String>,
    /// Patterns for the operations that the project speaks of; all, if there are none.
    #[serde(default)]
    include: Vec<Spanned<String>>,
    #[serde(default)]
    exclude: Vec<Spanned<String>>,
    /// The meaning of each status.
    pub statuses: BTreeMap<String, String>,
    /// The entries, each under an operation's name or a pattern.
    operations: BTreeMap<Spanned<String>, StatusEntry>,
    /// The text of the file, which gives the lines of its faults.
    #[serde(skip)]
    text: String,
}

#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a status, or { status = \"…\", note = \"…\" }"
)]
enum StatusEntry {
    Status(String),
    Noted {
        status: String,
        note: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Operation {
    pub name: String,
    /// The heading that the operation is listed under.
    pub group: String,
}

/// What the project says of one operation.
#[derive(Debug, Serialize)]
pub struct Disposition {
    #[serde(flatten)]
    pub operation: Operation,
    /// The status is `None` if the project's file has no entry for the operation.
    pub status: Option<String>,
    pub note: Option<String>,
}

#[derive(Debug)]
pub struct Judged {
    pub entries: Vec<Disposition>,
    /// Each operation with no entry, entry with no operation, and status that is not declared.
    pub faults: Vec<String>,
}

/// Returns the names in the titles of instructions and special registers. `add` is one operation, however
/// many sections it has.
pub fn ptx_operations(manual: &Manual) -> Vec<Operation> {
    let sections = manual
        .sections
        .iter()
        .filter(|section| section.kind != SectionKind::Directive && !section.rules.is_empty());
    let named = sections.flat_map(|section| {
        section.names.iter().map(|name| Operation {
            name: name.clone(),
            group: section.category.clone(),
        })
    });
    named
        .unique_by(|operation| operation.name.clone())
        .collect()
}

impl StatusEntry {
    fn parts(&self) -> (&str, Option<&str>) {
        match self {
            Self::Status(status) => (status, None),
            Self::Noted { status, note } => (status, note.as_deref()),
        }
    }
}

impl Dispositions {
    pub fn parse(text: &str) -> Result<Self, toml::de::Error> {
        let parsed: Self = toml::from_str(text).map_err(|error| with_hint(error, text))?;
        Ok(Self {
            text: text.to_owned(),
            ..parsed
        })
    }

    fn line_of(&self, name: &Spanned<String>) -> usize {
        line_at(&self.text, name.span().start)
    }

    /// An operation takes the entry with its very name, or else the longest pattern that matches
    /// it.
    pub fn judge(&self, all: &[Operation]) -> Judged {
        let any = |patterns: &[Spanned<String>], operation: &Operation| {
            patterns
                .iter()
                .any(|pattern| glob(pattern.get_ref(), &operation.name))
        };
        let is_wanted = |operation: &&Operation| {
            (self.include.is_empty() || any(&self.include, operation))
                && !any(&self.exclude, operation)
        };
        let operations = all.iter().filter(is_wanted).collect_vec();
        let entry = |&operation: &&Operation| {
            let matching = self
                .operations
                .iter()
                .filter(|(pattern, _)| glob(pattern.get_ref(), &operation.name));
            let best = matching.max_by_key(|(pattern, _)| {
                (
                    *pattern.get_ref() == operation.name,
                    pattern.get_ref().len(),
                )
            });
            let (status, note) = best.map(|(_, written)| written.parts()).unzip();
            Disposition {
                operation: operation.clone(),
                status: status.map(str::to_owned),
                note: note.flatten().map(str::to_owned),
            }
        };
        let entries = operations.iter().map(entry).collect_vec();

        let missing = entries.iter().filter(|entry| entry.status.is_none());
        let mut faults = missing
            .map(|entry| format!("`{}` has no entry under [operations]", entry.operation.name))
            .collect_vec();
        for (key, written) in self
            .operations
            .iter()
            .sorted_by_key(|(key, _)| key.span().start)
        {
            let (pattern, line) = (key.get_ref(), self.line_of(key));
            if !operations
                .iter()
                .any(|operation| glob(pattern, &operation.name))
            {
                let nearest = nearest(
                    pattern,
                    operations.iter().map(|operation| operation.name.as_str()),
                )
                .join(", ");
                faults.push(format!(
                    "line {line}: the entry `{pattern}` names no operation; nearest: {nearest}"
                ));
            }
            if let (status, _) = written.parts()
                && !self.statuses.contains_key(status)
            {
                faults.push(format!(
                    "line {line}: the entry `{pattern}` has the status `{status}`, which is not under [statuses]"
                ));
            }
        }
        let idle = self.include.iter().chain(&self.exclude).filter(|pattern| {
            !all.iter()
                .any(|operation| glob(pattern.get_ref(), &operation.name))
        });
        faults.extend(idle.map(|pattern| {
            format!(
                "line {}: the pattern `{pattern}` matches no operation",
                self.line_of(pattern)
            )
        }));
        Judged { entries, faults }
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}

/// TOML reads the key `cp.async` as a table `cp`, and refuses `%tid` and `ld*`.
fn with_hint(error: toml::de::Error, text: &str) -> toml::de::Error {
    let line = error
        .span()
        .and_then(|span| text.lines().nth(line_at(text, span.start) - 1));
    let key = line
        .and_then(|line| line.split_once('='))
        .map(|(key, _)| key.trim());
    match key.filter(|key| key.contains(['.', '%', '*', ':']) && !key.contains(['"', '\''])) {
        Some(key) => toml::de::Error::custom(format!(
            "{error}This name needs quotes: write \"{key}\" = …"
        )),
        None => error,
    }
}
