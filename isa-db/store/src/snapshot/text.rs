//! A snapshot's files, and their lines and fields.

use ptxgen_isa_model::{Form, PerGroup, factor, unfactor};
use rustc_hash::FxHashMap;

#[derive(Debug, thiserror::Error)]
#[error(
    "the snapshot's {file} is damaged at line {line}: {why}; write it again with `ptxgen snapshot`"
)]
pub struct SnapshotError {
    pub(super) file: &'static str,
    pub(super) line: usize,
    pub(super) why: String,
}

/// A snapshot's files, each as its name and its text.
#[derive(Debug, Clone)]
pub struct Snapshot<'a> {
    files: Vec<(&'a str, &'a str)>,
    /// The only spellings whose results are read, in order. The default is all.
    only: Option<&'a [&'a str]>,
}

/// A file's name and its text.
pub(super) type File = (&'static str, String);

pub(super) type LineResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

impl<'a> Snapshot<'a> {
    pub fn new(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self {
            files: files.into_iter().collect(),
            only: None,
        }
    }

    /// A view that has only the results of some spellings, which must be sorted.
    pub(super) fn only(self, spellings: &'a [&'a str]) -> Self {
        Self {
            only: Some(spellings),
            ..self
        }
    }

    /// The spellings of this view in the product that starts `line`. The result is `None` if there are none, and the
    /// line need not be read.
    pub(super) fn spellings_in(&self, line: &str) -> Option<Vec<String>> {
        let Some(only) = self.only else {
            return Some(unfactor(line.split('\t').next()?));
        };
        let mut found = Vec::new();
        find_among(line.as_bytes(), only, 0, &mut found);
        (!found.is_empty()).then_some(found)
    }

    /// Calls `read` on each line of a file that is no comment.
    pub(super) fn each_line(
        &self,
        file: &'static str,
        mut read: impl FnMut(&'a str) -> LineResult,
    ) -> Result<(), SnapshotError> {
        let fail = |line: usize, why: String| SnapshotError { file, line, why };
        let Some((_, text)) = self.files.iter().find(|(name, _)| *name == file) else {
            return Err(fail(0, "it is missing".to_owned()));
        };
        // Every answer scans megabytes here, and `memchr` does so several times faster than `str::lines`.
        let mut rest = *text;
        let lines = std::iter::from_fn(|| {
            let end = memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |end| end + 1);
            let (line, later) = rest.split_at(end);
            rest = later;
            (!line.is_empty()).then(|| line.trim_end_matches(['\n', '\r']))
        });
        for (number, line) in (1..).zip(lines) {
            if !line.starts_with('#') {
                read(line).map_err(|why| fail(number, why.to_string()))?;
            }
        }
        Ok(())
    }
}

/// Adds each of the `sorted` spellings whose first `matched` bytes are followed by a spelling of the product that
/// starts `text`. This spares spelling out a product, most of which nobody has asked for.
fn find_among(text: &[u8], sorted: &[&str], matched: usize, found: &mut Vec<String>) {
    let (choices, rest) = match text {
        [] | [b'\t', ..] => {
            let whole = sorted.first().filter(|it| it.len() == matched);
            return found.extend(whole.map(ToString::to_string));
        }
        [b'{', inner @ ..] => {
            let mut halves = inner.splitn(2, |&byte| byte == b'}');
            (
                halves.next().unwrap_or_default(),
                halves.next().unwrap_or_default(),
            )
        }
        [_, later @ ..] => {
            let end = later.iter().position(|byte| b".{\t".contains(byte));
            text.split_at(1 + end.unwrap_or(later.len()))
        }
    };
    for choice in choices.split(|&byte| byte == b',') {
        let from = &sorted[sorted.partition_point(|it| &it.as_bytes()[matched..] < choice)..];
        let count = from.partition_point(|it| it.as_bytes()[matched..].starts_with(choice));
        if count > 0 {
            find_among(rest, &from[..count], matched + choice.len(), found);
        }
    }
}

pub(super) fn fields<const N: usize>(line: &str) -> LineResult<[&str; N]> {
    let fields: Vec<&str> = line.split('\t').collect();
    Ok(fields
        .try_into()
        .map_err(|_| format!("it does not have {N} fields"))?)
}

/// Text that keeps to its field and its line.
pub(super) fn one_field(text: &str) -> String {
    text.replace(['\t', '\n', '\r'], " ")
}

pub(super) fn yes_or_no(holds: bool) -> &'static str {
    if holds { "yes" } else { "no" }
}

/// Lines of spellings, a shape and more fields, which `rests_of` gives once for each group.
///
/// A line has a product of the spellings that share a section, the shape and those fields.
pub(super) fn grouped_lines<'a>(
    forms: impl IntoIterator<Item = &'a Form>,
    mut rests_of: impl FnMut(&Form) -> Vec<String>,
) -> String {
    let mut endings: PerGroup<Vec<String>> = PerGroup::default();
    let mut spellings: FxHashMap<(usize, String), Vec<&str>> = FxHashMap::default();
    for form in forms {
        let with_shape = |rest| format!("{}\t{rest}", form.signature.shape());
        for ending in endings.get(form, || {
            rests_of(form).into_iter().map(with_shape).collect()
        }) {
            let alike = spellings.entry((form.rule.section, ending.clone()));
            alike.or_default().push(form.spelling.as_str());
        }
    }
    let mut lines: Vec<(usize, String)> = Vec::new();
    for ((section, ending), alike) in spellings {
        for product in factor(alike) {
            lines.push((section, format!("{product}\t{ending}\n")));
        }
    }
    lines.sort_unstable();
    lines.into_iter().map(|(_, line)| line).collect()
}
