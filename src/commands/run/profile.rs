//! The tables of `run --profile`.

use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::run::{Profile, ProfileLine, Traffic};
use ptxgen::words::{counted, printable, with_commas};
use ptxgen_hazards::SourceLine;

use crate::output;

const MOST_ROWS: usize = 20;

pub fn write(out: &mut impl Write, profile: &Profile) -> io::Result<()> {
    write_traffic(
        out,
        &profile.shared,
        "Shared",
        "wavefront",
        "bank conflicts",
    )?;
    write_traffic(
        out,
        &profile.global,
        "Global",
        "sector",
        "uncoalesced accesses",
    )
}

fn write_traffic(
    out: &mut impl Write,
    Traffic { total, lines }: &Traffic,
    memory: &str,
    unit: &str,
    fault: &str,
) -> io::Result<()> {
    let requests = counted(total.requests as usize, "request");
    let transactions = counted(total.transactions.count() as usize, unit);
    write!(out, "{memory} memory: {requests}, {transactions}, ")?;
    if lines.is_empty() {
        return writeln!(out, "no {fault}");
    }
    let excess = with_commas(total.excess as usize);
    let places = counted(lines.len(), "line");
    writeln!(out, "{excess} in excess; {fault} at {places}")?;

    let units = format!("{unit}s");
    let mut titles = vec!["line", "requests", &units, "ideal", "excess", "statement"];
    if lines.iter().any(|it| !it.place.source.is_empty()) {
        titles.push("source");
    }
    let mut rows = vec![titles.into_iter().map(str::to_owned).collect()];
    rows.extend(lines.iter().take(MOST_ROWS).map(row));
    for row in output::align(&rows) {
        writeln!(out, "  {row}")?;
    }
    if lines.len() > MOST_ROWS {
        let more = counted(lines.len() - MOST_ROWS, "more line");
        writeln!(out, "  --format json lists {more}")?;
    }
    Ok(())
}

fn row(line: &ProfileLine) -> Vec<String> {
    let counts = line.counts;
    let transactions = counts.transactions.count();
    let numbers = [counts.requests, transactions, counts.ideal, counts.excess];
    let source = |SourceLine { file, line, .. }: &SourceLine| format!("{file}:{line}");
    let sources = line.place.source.iter().map(source).join(", inlined at ");
    let mut cells = vec![line.place.line.to_string()];
    cells.extend(numbers.map(|number| with_commas(number as usize)));
    cells.extend([printable(&line.spelling), printable(&sources)]);
    cells
}
