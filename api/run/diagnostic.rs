//! A fault, a hazard or a note of the runner, as a diagnostic.

use std::fmt;

use itertools::Itertools;
use ptxgen_check::check::{Code, Finding, Severity};
use ptxgen_check::reader::Lines;
use ptxgen_hazards::SourceLine;
use ptxgen_runner as runner;
use ptxgen_runner::FaultKind;
use serde::Serialize;

use super::hazard::{Hazard, code_of};
use super::limits::LimitNames;
use super::place::{Place, triple};
use crate::check;
use crate::words::printable;

/// A message lists at most so many waits. The fault's own field has all.
const MOST_WAITS: usize = 32;

#[derive(Debug, Clone, Serialize)]
pub struct Diagnostic {
    /// The fields that `check` has too. A fault's message has a further line for each caller and each wait.
    #[serde(flatten)]
    pub common: check::Diagnostic,
    #[serde(flatten)]
    pub fault: Option<Fault>,
    #[serde(flatten)]
    pub hazard: Option<Hazard>,
}

/// Where a launch stopped. The diagnostic's message says all of this in words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Fault {
    pub block: [u32; 3],
    pub thread: [u32; 3],
    pub function: String,
    /// The line of the statement's `.loc`, and then each line that this is inlined at.
    pub source: Vec<SourceLine>,
    /// The buffer or the variable that is nearest to a wrong address.
    pub buffer: Option<String>,
    /// The calls that led to the statement, from the innermost.
    pub callers: Vec<Place>,
    /// What the warps wait for, after a deadlock or at the limit on steps.
    pub waits: Vec<Wait>,
}

/// Some warps of one block that stand at the same statement for the same reason.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Wait {
    pub block: [u32; 3],
    pub warps: Vec<u32>,
    /// A bit for each lane that waits here.
    pub lanes: u32,
    #[serde(flatten)]
    pub place: Place,
    /// Completes "it waits for".
    pub reason: String,
    pub mbarrier: Option<Mbarrier>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Mbarrier {
    /// The number of phases that have completed.
    pub phase: u32,
    pub expected_arrivals: u32,
    pub missing_arrivals: u32,
    /// This is negative if more bytes have come than were expected.
    pub missing_bytes: i32,
}

impl From<check::Diagnostic> for Diagnostic {
    fn from(common: check::Diagnostic) -> Self {
        Self {
            common,
            fault: None,
            hazard: None,
        }
    }
}

impl Diagnostic {
    pub(super) fn of_note(note: runner::Note, lines: &Lines<'_>) -> Self {
        common(Code::Inexact, note.message, &note.place, lines).into()
    }

    pub(super) fn of_hazard(hazard: runner::Hazard, lines: &Lines<'_>) -> Self {
        let (code, place) = (code_of(hazard.kind), hazard.access.place.clone());
        let severity = if hazard.is_tolerated {
            Severity::Note
        } else {
            Severity::Error
        };
        let details = Hazard::from(hazard);
        let message = printable(&details.to_string());
        Self {
            common: check::Diagnostic {
                severity,
                ..common(code, message, &place, lines)
            },
            fault: None,
            hazard: Some(details),
        }
    }

    pub(super) fn of_fault(
        fault: runner::Fault,
        lines: &Lines<'_>,
        limit_names: LimitNames,
    ) -> Self {
        let (code, setting) = match fault.kind {
            FaultKind::OutOfBounds => (Code::OutOfBounds, None),
            FaultKind::Misaligned => (Code::Misaligned, None),
            FaultKind::Trap => (Code::Trap, None),
            FaultKind::Deadlock => (Code::Deadlock, None),
            FaultKind::Illegal => (Code::Illegal, None),
            FaultKind::Unsupported => (Code::Unsupported, None),
            FaultKind::StepLimit => (Code::Limit, Some(limit_names.steps)),
            FaultKind::MemoryLimit => (Code::Limit, Some(limit_names.memory)),
            FaultKind::OutputLimit => (Code::Limit, None),
        };
        let place = Place::from(fault.place.clone());
        let mut first_line = fault.message;
        if let Some(setting) = setting {
            first_line += &format!("; {setting} raises the limit");
        }
        let (block, thread) = (triple(fault.block), triple(fault.thread));
        first_line += &format!(" (block {block}, thread {thread}, {place})");

        let details = Fault {
            block: fault.block,
            thread: fault.thread,
            function: place.function,
            source: place.source,
            buffer: fault.buffer,
            callers: fault.callers.into_iter().map(Place::from).collect(),
            waits: fault.waits.into_iter().map(Wait::from).collect(),
        };
        let all_lines = [first_line].into_iter().chain(details.further_lines());
        let message = all_lines.map(|line| printable(&line)).join("\n");
        Self {
            common: common(code, message, &fault.place, lines),
            fault: Some(details),
            hazard: None,
        }
    }
}

fn common(
    code: Code,
    message: String,
    place: &runner::Place,
    lines: &Lines<'_>,
) -> check::Diagnostic {
    let finding = Finding::new(code, Some(&place.spelling), message, &[place.offset]);
    check::Diagnostic::new(&finding, place.offset, lines)
}

impl Fault {
    fn further_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for caller in &self.callers {
            let function = rustc_demangle::demangle(&caller.function);
            lines.push(format!("called from `{function:#}` at {caller}"));
        }
        lines.extend(self.waits.iter().take(MOST_WAITS).map(Wait::to_string));
        if self.waits.len() > MOST_WAITS {
            let more = self.waits.len() - MOST_WAITS;
            lines.push(format!("--format json lists {more} more waits"));
        }
        lines
    }
}

impl From<runner::Wait> for Wait {
    fn from(wait: runner::Wait) -> Self {
        Self {
            block: wait.block,
            warps: wait.warps,
            lanes: wait.lanes,
            place: wait.place.into(),
            reason: wait.reason,
            mbarrier: wait.mbarrier.map(|state| Mbarrier {
                phase: state.phase,
                expected_arrivals: state.expected_arrivals,
                missing_arrivals: state.missing_arrivals,
                missing_bytes: state.missing_bytes,
            }),
        }
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (noun, verb) = match self.warps.len() {
            1 => ("warp", "waits"),
            _ => ("warps", "wait"),
        };
        let (warps, block) = (ranges(&self.warps), triple(self.block));
        write!(f, "{noun} {warps} of block {block}")?;
        if self.lanes != u32::MAX {
            let lanes = (0..u32::BITS).filter(|lane| self.lanes >> lane & 1 == 1);
            let plural = if self.lanes.is_power_of_two() {
                ""
            } else {
                "s"
            };
            write!(f, ", in lane{plural} {},", ranges(&lanes.collect_vec()))?;
        }
        write!(f, " {verb} for {} ({})", self.reason, self.place)
    }
}

/// Writes rising numbers as in `0-3, 6`.
fn ranges(numbers: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run.iter().join(""),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).join(", ")
}
