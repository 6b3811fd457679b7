//! What is to be said of a module on one target, at one version.

use ptxgen_isa_model::{Floors, Form, Standing, Target, Version, describe};

use super::needs::merged;
use super::rules::Weight;
use super::{Checker, Code, Finding, Need, Needs};

/// One run of ptxas.
#[derive(Debug, Clone, Copy)]
pub(super) struct Compilation {
    /// The module's `.target`, which decides what the module may use.
    pub target: Target,
    /// The module's `.version`. With none, any that the target has will do.
    pub version: Option<Version>,
    /// What machine code is made for, which decides the limits and what is emulated.
    pub architecture: Target,
}

impl Compilation {
    /// The compilation of a module for its own target.
    pub fn of(target: Target, version: Option<Version>) -> Self {
        Self {
            target,
            version,
            architecture: target,
        }
    }
}

impl Checker<'_> {
    /// `header` is where the module names its target.
    pub(super) fn findings(
        &self,
        needs: &Needs<'_>,
        mut compilation: Compilation,
        header: usize,
    ) -> Vec<Finding> {
        let Compilation {
            target, version, ..
        } = compilation;
        let since = self.isa.manual.targets.get(target).map(|info| info.since);
        let mut findings = Vec::new();
        if let Some((version, since)) = version
            .zip(since)
            .filter(|(version, since)| version < since)
        {
            let message = format!("{target} needs PTX {since} or later, and this is PTX {version}");
            findings.push(Finding::new(Code::Unavailable, None, message, &[header]));
        }
        // That one error stands for every statement.
        if version.is_some() {
            compilation.version = version.max(since);
        }
        for need in &needs.known {
            findings.extend(self.findings_of(need, compilation));
        }
        merged(findings)
    }

    pub(super) fn findings_of(&self, need: &Need<'_>, compilation: Compilation) -> Vec<Finding> {
        let Compilation {
            target,
            version,
            architecture,
        } = compilation;
        let finding = |code, fault: String| {
            let message = format!("`{}` {fault}", need.subject);
            Finding::new(code, Some(&need.subject), message, need.offsets)
        };
        let has_form = need
            .form
            .is_some_and(|form| form.floors.get(target).is_some());
        if has_form && let Some(rule) = need.refusal(architecture) {
            return vec![need.finding(rule, need.offsets)];
        }
        // A need's floors leave out the targets that refuse it, but the code is made for another one.
        let floors = match need.form {
            Some(form) if has_form && need.refusal(target).is_some() => &form.floors,
            _ => &need.floors,
        };
        if let Some(lack) = self.lack(floors, target, version) {
            return vec![finding(Code::Unavailable, lack)];
        }
        let advisories = need.rules_on(target, Weight::Advisory);
        let mut findings: Vec<_> = advisories
            .map(|rule| need.finding(rule, need.offsets))
            .collect();
        let fault = need
            .form
            .and_then(|form| lowering_fault(form, architecture));
        findings.extend(fault.map(|(code, fault)| finding(code, fault)));
        findings.extend(
            self.caveat(need, version)
                .map(|fault| finding(Code::Deprecated, fault)),
        );
        findings
    }

    /// Why the target does not have something with these floors at `version`.
    fn lack(&self, floors: &Floors, target: Target, version: Option<Version>) -> Option<String> {
        let manual = &self.isa.manual;
        let Some(floor) = floors.get(target) else {
            return Some(format!(
                "is not on {target}; it needs {}",
                describe::floors(floors, manual)
            ));
        };
        let (version, min) = (version?, floor.min);
        if version < min {
            let cuda = manual.first_cuda(min).map(|cuda| format!(" (CUDA {cuda})"));
            let cuda = cuda.unwrap_or_default();
            return Some(format!(
                "needs PTX {min}{cuda} on {target}, and this is PTX {version}"
            ));
        }
        let max = floor.max.filter(|&max| max < version)?;
        Some(format!(
            "was removed from {target} after PTX {max}, and this is PTX {version}"
        ))
    }

    /// What the manual holds against something that the target has at `version`.
    fn caveat(&self, need: &Need<'_>, version: Option<Version>) -> Option<String> {
        if need.section?.deprecated {
            return Some("is deprecated".to_owned());
        }
        let standing = Standing::of(need.form?, &self.isa.manual, self.vocabulary);
        let is_still_current = version
            .zip(standing.deprecated_since)
            .is_some_and(|(version, since)| version < since);
        if is_still_current && standing.is_documented {
            return None;
        }
        standing.caveat()
    }
}

/// What is wrong with the code that the target has for a form.
fn lowering_fault(form: &Form, target: Target) -> Option<(Code, String)> {
    if form.trapping_targets().contains(&target) {
        return Some((
            Code::Traps,
            format!("compiles to a trap on {target}, which stops the kernel"),
        ));
    }
    let (_, slow) = form
        .slow_lowerings()
        .into_iter()
        .find(|&(on, _)| on == target)?;
    Some((
        Code::Emulated,
        format!("is emulated on {target}, by {} instructions", slow.count),
    ))
}
