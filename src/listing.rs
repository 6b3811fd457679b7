//! Many spellings in few lines, for people.

use std::cmp::Reverse;
use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::words::{counted, printable};
use ptxgen_isa_model::{Section, factor};

use crate::output::{BOLD, DIM, WARNING, write_wrapped};

/// Writes sets of spellings in the brace notation of shells, and remembers what the reader must be
/// told of it.
pub struct Listing {
    /// The most lines for one set.
    limit: usize,
    has_braces: bool,
    has_gaps: bool,
}

impl Listing {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            has_braces: false,
            has_gaps: false,
        }
    }

    /// If the patterns are too many, those that stand for the most spellings are kept.
    pub fn write<'a>(
        &mut self,
        out: &mut impl Write,
        indent: &str,
        spellings: impl IntoIterator<Item = &'a str>,
    ) -> io::Result<()> {
        let mut patterns = factor(spellings);
        let mut left_out = Vec::new();
        if patterns.len() > self.limit.saturating_add(1) {
            patterns.sort_by_cached_key(|pattern| Reverse(size(pattern)));
            left_out = patterns.split_off(self.limit);
        }
        for pattern in patterns.iter().sorted() {
            self.has_braces |= pattern.contains('{');
            write_wrapped(out, indent, &printable(pattern))?;
        }
        if !left_out.is_empty() {
            self.has_gaps = true;
            let more = counted(
                left_out.iter().map(|pattern| size(pattern)).sum(),
                "more spelling",
            );
            writeln!(out, "{indent}{DIM}… and {more}{DIM:#}")?;
        }
        Ok(())
    }

    pub fn legend(&self) -> Option<String> {
        let notes = [
            (
                self.has_braces,
                "{.a,.b} is one of those, and {,.a} is optional.",
            ),
            (self.has_gaps, "--all leaves nothing out."),
        ];
        let legend = notes
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, note)| note)
            .join(" ");
        (!legend.is_empty()).then_some(legend)
    }
}

/// The number of spellings that a pattern stands for.
fn size(pattern: &str) -> usize {
    pattern
        .split(['{', '}'])
        .map(|part| part.split(',').count())
        .product()
}

/// A section's names and category, such as `add (integer-arithmetic)`.
pub fn title(section: &Section) -> String {
    let deprecated = if section.deprecated {
        format!(" {WARNING}deprecated{WARNING:#}")
    } else {
        String::new()
    };
    format!(
        "{BOLD}{}{BOLD:#} ({}){deprecated}",
        printable(&section.names.join(", ")),
        printable(&section.category)
    )
}

/// A section's title and summary.
pub fn summarised(section: &Section) -> String {
    match &section.summary {
        Some(summary) => format!("{}  {DIM}{}{DIM:#}", title(section), printable(summary)),
        None => title(section),
    }
}

pub fn heading(out: &mut impl Write, section: &Section) -> io::Result<()> {
    writeln!(out, "{}", summarised(section))
}
