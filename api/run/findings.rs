//! Turns what a launch found into diagnostics.

use ptxgen_check::reader::Lines;
use ptxgen_runner::{Kernel, Report};

use super::diagnostic::Diagnostic;
use super::limits::LimitNames;
use super::policy;
use crate::check::Policy;

/// Takes the fault and the hazards out of a report, and adds the kernel's notes. `text` is the kernel's module.
///
/// The fault comes first, and then the other errors, the warnings and the notes.
pub(super) fn take(
    report: &mut Report,
    kernel: &Kernel,
    text: &str,
    policy: &Policy,
    limit_names: LimitNames,
) -> Vec<Diagnostic> {
    let notes = kernel.notes();
    if notes.is_empty() && report.hazards.is_empty() && report.fault.is_none() {
        return Vec::new();
    }
    let lines = Lines::new(text);
    let notes = notes.into_iter();
    let notes = notes.map(|note| Diagnostic::of_note(note, &lines));
    let hazards = report.hazards.drain(..);
    let hazards = hazards.map(|hazard| Diagnostic::of_hazard(hazard, &lines));
    let mut found = hazards.chain(notes).collect();
    policy::apply(&mut found, policy, text, &lines);
    found.sort_by_key(|it| it.common.severity);
    if let Some(fault) = report.fault.take() {
        found.insert(0, Diagnostic::of_fault(fault, &lines, limit_names));
    }
    found
}
