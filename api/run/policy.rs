//! Which diagnostics a run reports, and how grave they are.

use anyhow::Result;
use ptxgen_check::check::{Code, Severity};
use ptxgen_check::reader::Lines;
use ptxgen_sources::Language;

use super::diagnostic::Diagnostic;
use crate::check::{self, Comments, Policy};

pub(super) fn of_codes(allow: &[Code], deny: &[Code]) -> Result<Policy> {
    let severities = check::severities_of_flags(allow, deny)?;
    Ok(Policy {
        severities: severities.into_iter().collect(),
    })
}

/// Keeps what `run` shows of a module's check. The other warnings are advice on speed.
pub(super) fn of_module(mut found: Vec<check::Diagnostic>, policy: &Policy) -> Vec<Diagnostic> {
    policy.set_severities(&mut found);
    found.retain(|it| it.severity == Severity::Error || it.code == Code::Traps);
    found.into_iter().map(Diagnostic::from).collect()
}

/// Applies the module's comments and then the severities. A comment at either access of a hazard silences the hazard.
pub(super) fn apply(found: &mut Vec<Diagnostic>, policy: &Policy, text: &str, lines: &Lines<'_>) {
    let comments = Comments::of(text, Language::Ptx, lines);
    found.retain_mut(|Diagnostic { common, hazard, .. }| {
        let other = hazard.as_ref().and_then(|it| it.other.as_ref());
        let is_silenced = comments.silence(common.code, common.lines)
            || other.is_some_and(|it| comments.silence(common.code, [it.place.line; 2]));
        !is_silenced && policy.set_severity(common)
    });
}
