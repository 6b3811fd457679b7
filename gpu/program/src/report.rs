//! What the program makes of the outcomes when all cases have run.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use ptxgen_gpu_bundle::{CaseKind, Outcome, Results, Suite};

use crate::worker::Identity;

const MOST_LISTED: usize = 40;

/// Sorts the outcomes by the kinds of their cases, and prints each planted error that was missed.
pub fn collect(
    suite: &Suite,
    identity: Identity,
    outcomes: impl IntoIterator<Item = (usize, Outcome)>,
    out: &mut dyn Write,
) -> io::Result<Results> {
    let mut results = Results {
        isa: suite.isa.clone(),
        target: suite.target.clone(),
        date: jiff::Timestamp::now().strftime("%Y-%m-%d").to_string(),
        device: identity.device,
        driver: identity.driver,
        ..Results::default()
    };
    let (mut caught, mut missed) = (0, 0);
    for (index, outcome) in outcomes {
        let subject = suite.cases[index].subject.clone();
        match &suite.cases[index].kind {
            CaseKind::Form | CaseKind::Ordinary => results.cases.push((subject, outcome)),
            CaseKind::Layouts(_) => results.layouts.push((subject, outcome)),
            CaseKind::Benchmark(benchmark) => {
                results.timings.push((subject, benchmark.clone(), outcome))
            }
            CaseKind::Planted | CaseKind::PlantedLayouts(_) => {
                if matches!(outcome, Outcome::Mismatch(_)) {
                    caught += 1;
                } else {
                    missed += 1;
                    writeln!(
                        out,
                        "{}: its planted error gave {outcome:?}",
                        subject.spelling
                    )?;
                }
            }
        }
    }
    results.caught_planted_swap = caught > 0 && missed == 0;
    Ok(results)
}

/// Prints the failures and the totals, and returns whether all is well.
pub fn summarise(
    results: &Results,
    time: Duration,
    path: &Path,
    out: &mut dyn Write,
) -> io::Result<bool> {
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
