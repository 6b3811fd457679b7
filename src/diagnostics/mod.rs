//! Diagnostics as `check` and `run` print them.

mod snippet;

use std::collections::HashMap;
use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::check::Diagnostic;
use ptxgen::words::{counted, printable};
use ptxgen_check::check::Severity;

use crate::output::style_of;

/// The text shows this many places with one message, but all the errors of a source.
const MOST_SHOWN: usize = 3;

/// Writes the diagnostics of one file, whose name must be printable.
pub fn write(
    out: &mut impl Write,
    diagnostics: &[Diagnostic],
    name: &str,
    is_module: bool,
) -> io::Result<()> {
    let totals = diagnostics
        .iter()
        .counts_by(|it| (it.severity, &it.message));
    let mut seen = HashMap::<_, usize>::new();
    for diagnostic in diagnostics {
        let key = (diagnostic.severity, &diagnostic.message);
        let count = seen.entry(key).or_default();
        *count += 1;
        if *count < MOST_SHOWN || (diagnostic.severity == Severity::Error && !is_module) {
            write_diagnostic(out, diagnostic, name, 0)?;
        } else if *count == MOST_SHOWN {
            write_diagnostic(out, diagnostic, name, totals[&key] - MOST_SHOWN)?;
        }
    }
    Ok(())
}

/// `more` counts the places with the same message that are not shown.
fn write_diagnostic(
    out: &mut impl Write,
    diagnostic: &Diagnostic,
    file: &str,
    more: usize,
) -> io::Result<()> {
    let (line, column) = (diagnostic.position.line, diagnostic.position.column);
    let severity = diagnostic.severity.name();
    let style = style_of(diagnostic.severity);
    let message = printable(&diagnostic.message);
    write!(
        out,
        "{file}:{line}:{column}: {style}{severity}:{style:#} {message}"
    )?;
    if more > 0 {
        write!(out, " (and in {})", counted(more, "more place"))?;
    }
    writeln!(out, " [{}]", diagnostic.code.name())?;
    match snippet::render(diagnostic) {
        Some(lines) => writeln!(out, "{lines}"),
        None => Ok(()),
    }
}
