//! The diagnostics of `run`, for people.

use std::collections::HashMap;
use std::io::{self, Write};
use std::slice;

use itertools::Itertools;
use ptxgen::run::{Access, Diagnostic, Hazard};
use ptxgen::words::{counted, printable};
use ptxgen_check::check::{Code, Severity};

use crate::diagnostics;

/// The text shows this many groups of hazards for each code and severity.
const MOST_GROUPS: usize = 5;
/// A group lists this many of its further lines.
const MOST_LINES: usize = 8;

/// If some hazards are left out, a last line has `before_rest` and their number.
pub fn write_diagnostics(
    out: &mut impl Write,
    all: &[Diagnostic],
    file: &str,
    before_rest: &str,
) -> io::Result<()> {
    let file = printable(file);
    let is_alike = |a: &Diagnostic, b: &Diagnostic| {
        a.fault.is_none() && a.hazard.is_some() == b.hazard.is_some()
    };
    for alike in all.chunk_by(is_alike) {
        if alike[0].fault.is_some() {
            write_fault(out, &alike[0], &file)?;
        } else if alike[0].hazard.is_some() {
            write_hazards(out, alike, &file, before_rest)?;
        } else {
            let common = alike.iter().map(|it| it.common.clone()).collect_vec();
            diagnostics::write(out, &common, &file, true)?;
        }
    }
    out.flush()
}

/// The further lines of a fault's message follow its statement.
fn write_fault(out: &mut impl Write, fault: &Diagnostic, file: &str) -> io::Result<()> {
    let lines = fault.common.message.lines().map(str::to_owned);
    write_with_lines(out, fault, file, lines)
}

/// Writes a diagnostic with the first of `lines` as its message, and the others after its statement.
fn write_with_lines(
    out: &mut impl Write,
    diagnostic: &Diagnostic,
    file: &str,
    lines: impl IntoIterator<Item = String>,
) -> io::Result<()> {
    let (mut common, mut lines) = (diagnostic.common.clone(), lines.into_iter());
    common.message = lines.next().unwrap_or_default();
    diagnostics::write(out, slice::from_ref(&common), file, true)?;
    lines.try_for_each(|line| writeln!(out, "  {}", printable(&line)))
}

/// Hazards that probably have one cause.
struct Group<'a> {
    first: &'a Diagnostic,
    hazard: &'a Hazard,
    further_lines: Vec<usize>,
}

/// What the hazards of a group have in common, besides their code and severity.
#[derive(PartialEq, Eq, Hash)]
enum Likeness<'a> {
    /// The source lines of each access, with the lines that they are inlined at.
    Sources(Vec<Vec<(&'a str, u64)>>),
    OtherLine(usize),
}

fn likenesses(hazard: &Hazard) -> Vec<Likeness<'_>> {
    fn sources(access: &Access) -> Vec<(&str, u64)> {
        let lines = access.place.source.iter();
        lines.map(|it| (&*it.file, it.line)).collect()
    }
    let mut likenesses = Vec::new();
    if hazard.accesses().all(|it| !it.place.source.is_empty()) {
        // Each of two racing statements can be the one that runs second.
        let pair = hazard.accesses().map(sources).sorted();
        likenesses.push(Likeness::Sources(pair.collect()));
    }
    if let Some(other) = &hazard.other {
        likenesses.push(Likeness::OtherLine(other.place.line));
    }
    likenesses
}

fn kind_of(diagnostic: &Diagnostic) -> (Severity, Code) {
    (diagnostic.common.severity, diagnostic.common.code)
}

fn groups(diagnostics: &[Diagnostic]) -> Vec<Group<'_>> {
    let (mut groups, mut known) = (Vec::<Group<'_>>::new(), HashMap::new());
    for first in diagnostics {
        let Some(hazard) = &first.hazard else {
            continue;
        };
        let keys = likenesses(hazard).into_iter();
        let keys = keys.map(|it| (kind_of(first), it)).collect_vec();
        let found = keys.iter().find_map(|key| known.get(key).copied());
        let index = found.unwrap_or(groups.len());
        match groups.get_mut(index) {
            Some(group) => group.further_lines.push(hazard.access.place.line),
            None => groups.push(Group {
                first,
                hazard,
                further_lines: Vec::new(),
            }),
        }
        for key in keys {
            known.entry(key).or_insert(index);
        }
    }
    groups
}

fn write_hazards(
    out: &mut impl Write,
    diagnostics: &[Diagnostic],
    file: &str,
    before_rest: &str,
) -> io::Result<()> {
    let (mut seen, mut left_out) = (HashMap::<_, usize>::new(), 0);
    for group in groups(diagnostics) {
        let count = seen.entry(kind_of(group.first)).or_default();
        *count += 1;
        if *count <= MOST_GROUPS {
            write_with_lines(out, group.first, file, group.lines())?;
        } else {
            left_out += 1 + group.further_lines.len();
        }
    }
    if left_out > 0 {
        let more = counted(left_out, "more hazard");
        writeln!(out, "{before_rest} {more}")?;
    }
    Ok(())
}

impl Group<'_> {
    fn lines(&self) -> Vec<String> {
        let mut lines = vec![self.hazard.problem.clone()];
        lines.extend(self.hazard.accesses().map(Access::to_string));
        let further = &self.further_lines;
        if !further.is_empty() {
            lines[0] += &format!(" (and in {})", counted(further.len(), "more place"));
            let noun = if further.len() == 1 { "line" } else { "lines" };
            let numbers = further.iter().take(MOST_LINES).join(", ");
            let cut = if further.len() > MOST_LINES {
                ", …"
            } else {
                ""
            };
            lines.push(format!("also at {noun} {numbers}{cut}"));
        }
        lines.push(format!("help: {}", self.hazard.cure));
        lines
    }
}
