//! Counts how the cases of a run ended.

use std::collections::BTreeMap;

use ptxgen_gpu_bundle::{Case, CaseKind, Outcome};
use serde::Serialize;

/// Each case of the run is in exactly one field.
#[derive(Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// The number of cases that matched their reference.
    pub passed: usize,
    /// The number of cases that ran, and whose reference checks only a part of the result or none.
    pub executed: usize,
    /// The number of cases that did not run, for each reason.
    pub skipped: BTreeMap<String, usize>,
    /// The number of planted errors that gave a mismatch, as they must.
    pub caught: usize,
    /// The cases that failed, and the planted errors that were missed.
    pub failures: Vec<Failure>,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    pub case: String,
    pub reason: String,
}

impl Tally {
    pub(crate) fn add(&mut self, case: &Case, outcome: Outcome) {
        if case.kind.is_planted() {
            match outcome {
                Outcome::Mismatch(_) => self.caught += 1,
                _ => self.fail(case, format!("its planted error gave {outcome:?}")),
            }
            return;
        }
        match outcome {
            Outcome::Validated | Outcome::Exact(_) => self.passed += 1,
            Outcome::Executes(_) | Outcome::Timed(_) => self.executed += 1,
            Outcome::Skipped(reason) => *self.skipped.entry(reason).or_default() += 1,
            Outcome::Fault(reason) | Outcome::Mismatch(reason) => self.fail(case, reason),
        }
    }

    fn fail(&mut self, case: &Case, reason: String) {
        let subject = &case.subject;
        let case = match case.kind {
            CaseKind::Values(_) | CaseKind::PlantedValues => case.statement.to_string(),
            CaseKind::Ordinary => subject.spelling.clone(),
            _ => format!("{} {}", subject.spelling, subject.shape),
        };
        self.failures.push(Failure { case, reason });
    }
}
