//! Runs a fixture through ptxas.

use std::collections::BTreeSet;

use ptxgen_isa_model::Targets;
use ptxgen_isa_model::manifest::{Expect, Fixture};

use ptxgen_ptxas::{Arch, Cause, Ptxas, ToolError};

/// What went against the fixture's expectation, a line each. `None` if this ptxas is too old to
/// judge it.
pub fn run_fixture(
    ptxas: &Ptxas,
    targets: &Targets,
    fixture: &Fixture,
    text: &str,
) -> Result<Option<Vec<String>>, ToolError> {
    let Some(arch) = ptxas
        .architecture(fixture.target, targets)
        .map(Arch::Virtual)
    else {
        return Ok(None);
    };
    let mut lines: Vec<&str> = text.lines().collect();
    let mut open: BTreeSet<usize> = fixture.cases.iter().map(|case| case.line).collect();
    let name = |line: usize| {
        let case = fixture.cases.iter().find(|case| case.line == line);
        format!(
            "line {line}{}",
            case.map(|case| format!(", {}", case.spelling))
                .unwrap_or_default()
        )
    };
    // One error can hide another, so the cases that drew none go in again without those that did.
    loop {
        let report = ptxas.judge(&(lines.join("\n") + "\n"), arch, &["--disable-warnings"])?;
        if report.blames(Cause::Version) {
            return Ok(None);
        }
        let stray = report.errors().filter(|error| {
            fixture.expect == Expect::Accept || !error.line.is_some_and(|line| open.contains(&line))
        });
        let stray = stray.map(|error| match error.line {
            Some(line) => format!("{}: {}", name(line), error.message),
            None => error.message.to_owned(),
        });
        let stray: Vec<String> = stray.collect();
        let refused: Vec<usize> = report.errors().filter_map(|error| error.line).collect();
        if report.is_success() {
            let faults = match fixture.expect {
                Expect::Accept => Vec::new(),
                Expect::Refuse => open
                    .into_iter()
                    .map(|line| format!("{}: accepted", name(line)))
                    .collect(),
            };
            return Ok(Some(faults));
        }
        if !stray.is_empty() {
            return Ok(Some(stray));
        }
        if refused.is_empty() {
            return Ok(Some(vec![report.failure()]));
        }
        for line in refused {
            open.remove(&line);
            lines[line - 1] = "";
        }
        if open.is_empty() {
            return Ok(Some(Vec::new()));
        }
    }
}
