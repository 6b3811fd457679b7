//! What the runner says when it is done.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use crate::bundle::{Outcome, Results};

const MOST_LISTED: usize = 40;

/// Returns whether all is well.
pub fn report(results: &Results, time: Duration, path: &Path) -> io::Result<bool> {
    let mut out = io::stdout().lock();
    let proofs = results
        .cases
        .iter()
        .chain(&results.layouts)
        .map(|(subject, outcome)| (subject, outcome));
    let all = proofs.chain(
        results
            .timings
            .iter()
            .map(|(subject, _, outcome)| (subject, outcome)),
    );
    let failures = all.clone().filter_map(|(subject, outcome)| match outcome {
        Outcome::Fault(why) | Outcome::Mismatch(why) => {
            Some(format!("{} {}: {why}", subject.spelling, subject.shape))
        }
        _ => None,
    });
    for failure in failures.clone().take(MOST_LISTED) {
        writeln!(out, "{failure}")?;
    }

    let count =
        |wanted: fn(&Outcome) -> bool| all.clone().filter(|(_, outcome)| wanted(outcome)).count();
    let (skipped, failed) = (
        count(|it| matches!(it, Outcome::Skipped(_))),
        failures.count(),
    );
    write!(
        out,
        "{} ({}), in {time:.0?}: ",
        results.device, results.driver
    )?;
    if results.timings.is_empty() {
        let layouts = results
            .layouts
            .iter()
            .filter(|(_, it)| *it == Outcome::Validated)
            .count();
        writeln!(
            out,
            "{} validated, {} only executed, {layouts} checks of layouts passed, {skipped} skipped, {failed} failed. The planted errors were {}.",
            count(|it| *it == Outcome::Validated) - layouts,
            count(|it| matches!(it, Outcome::Executes(_))),
            if results.caught_planted_swap {
                "caught"
            } else {
                "NOT all caught"
            },
        )?;
    } else {
        let timed = count(|it| matches!(it, Outcome::Timed(_)));
        writeln!(
            out,
            "{timed} figures measured, {skipped} skipped, {failed} failed."
        )?;
    }
    writeln!(
        out,
        "`ptxgen gpu record {}` takes the results into the database.",
        path.display()
    )?;
    Ok(failed == 0 && results.is_trustworthy())
}
