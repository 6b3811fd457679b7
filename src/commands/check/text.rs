//! The result of `check`, for people.

use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::check::{CheckResult, Contents, FileReport};
use ptxgen::words::{counted, printable};
use ptxgen_check::check::Severity;
use ptxgen_isa_model::Manual;

use super::{floors, libraries};
use crate::diagnostics;
use crate::output::{self, BOLD};

/// `with_floors` asks for each module's whole table of floors.
pub fn print(result: &CheckResult, with_floors: bool) -> io::Result<()> {
    let mut out = output::stdout();
    for report in &result.files {
        let name = printable(&report.file);
        match report.contents {
            // A notice has already said why.
            Contents::Unreadable => {}
            Contents::Source { .. } => {
                diagnostics::write(&mut out, &report.diagnostics, &name, false)?
            }
            Contents::Library(ref library) => {
                libraries::write(&mut out, report, library, &result.manual)?;
            }
            Contents::Module => {
                diagnostics::write(&mut out, &report.diagnostics, &name, true)?;
                write_floors(&mut out, report, &result.manual, with_floors)?;
                let errors = counted(report.count(Severity::Error), "error");
                let warnings = counted(report.count(Severity::Warning), "warning");
                writeln!(
                    out,
                    "{name}: {errors} and {warnings}{}",
                    checked_for(&[report])
                )?;
            }
        }
    }
    write_totals_of_sources(&mut out, &result.files)?;
    out.flush()
}

fn write_floors(
    out: &mut impl Write,
    report: &FileReport,
    manual: &Manual,
    as_table: bool,
) -> io::Result<()> {
    let name = printable(&report.file);
    if !as_table {
        return writeln!(out, "{name}: {}", floors::summary(report, manual));
    }
    writeln!(
        out,
        "{BOLD}{name}{BOLD:#}: the least .version on each target, and what sets it"
    )?;
    for row in floors::table(report, manual) {
        writeln!(out, "  {row}")?;
    }
    Ok(())
}

/// Returns words such as ` for sm_90a at PTX 8.0`. Each file may have its own targets and version.
fn checked_for(reports: &[&FileReport]) -> String {
    let mut words = String::new();
    let targets = reports
        .iter()
        .flat_map(|it| &it.targets)
        .unique()
        .join(", ");
    if !targets.is_empty() {
        words += &format!(" for {targets}");
    }
    let versions = reports
        .iter()
        .filter_map(|it| it.version)
        .unique()
        .join(", ");
    if !versions.is_empty() {
        words += &format!(" at PTX {versions}");
    }
    words
}

fn write_totals_of_sources(out: &mut impl Write, reports: &[FileReport]) -> io::Result<()> {
    let (mut sources, mut checked, mut not_compiled, mut parts) = (Vec::new(), 0, 0, 0);
    for report in reports {
        if let Contents::Source {
            statements,
            left_out,
            unresolved,
        } = &report.contents
        {
            sources.push(report);
            checked += statements;
            not_compiled += left_out;
            parts += unresolved.len();
        }
    }
    if sources.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "{} in {}, with {} unresolved; {} left out by conditions",
        counted(checked, "statement"),
        counted(sources.len(), "source file"),
        counted(parts, "part"),
        counted(not_compiled, "more statement"),
    )?;
    let total = |severity| sources.iter().map(|report| report.count(severity)).sum();
    writeln!(
        out,
        "{}, {} and {}{}",
        counted(total(Severity::Error), "error"),
        counted(total(Severity::Warning), "warning"),
        counted(total(Severity::Note), "note"),
        checked_for(&sources),
    )?;
    let untargeted = sources.iter().filter(|it| it.targets.is_empty());
    let with_ptx = untargeted
        .clone()
        .filter(|it| {
            matches!(
                it.contents,
                Contents::Source {
                    statements: 1..,
                    ..
                }
            )
        })
        .count();
    if untargeted.count() == sources.len() {
        writeln!(out, "No floors were checked; give --target for that.")?;
    } else if with_ptx > 0 {
        let files = counted(with_ptx, "file");
        writeln!(
            out,
            "No floors were checked in {files}; give `targets` in ptxgen.toml for that."
        )?;
    }
    Ok(())
}
