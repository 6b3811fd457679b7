//! What is to be said of a module on one target, at one version.

use ptxgen_isa_model::{Form, Standing, Target, Version, describe};

use super::needs::merged;
use super::rules::Weight;
use super::{Checker, Code, Finding, Need, Needs};

impl Checker<'_> {
    /// With no `version`, any that the target has will do. `header` is where the module names its
    /// target.
    pub fn findings(
        &self,
        needs: &Needs<'_>,
        target: Target,
        version: Option<Version>,
        header: usize,
    ) -> Vec<Finding> {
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
        let version = version.max(since).filter(|_| version.is_some());
        for need in &needs.known {
            findings.extend(self.findings_of(need, target, version));
        }
        merged(findings)
    }

    pub(super) fn findings_of(
        &self,
        need: &Need<'_>,
        target: Target,
        version: Option<Version>,
    ) -> Vec<Finding> {
        let finding = |code, fault: String| {
            let message = format!("`{}` {fault}", need.subject);
            Finding::new(code, Some(&need.subject), message, need.offsets)
        };
        let has_form = need
            .form
            .is_some_and(|form| form.floors.get(target).is_some());
        if let Some(rule) = need.refusal(target).filter(|_| has_form) {
            return vec![need.finding(rule, need.offsets)];
        }
        if let Some(lack) = self.lack(need, target, version) {
            return vec![finding(Code::Unavailable, lack)];
        }
        let advisories = need.rules_on(target, Weight::Advisory);
        let mut findings: Vec<_> = advisories
            .map(|rule| need.finding(rule, need.offsets))
            .collect();
        let fault = need.form.and_then(|form| lowering_fault(form, target));
        findings.extend(fault.map(|(code, fault)| finding(code, fault)));
        findings.extend(
            self.caveat(need, version)
                .map(|fault| finding(Code::Deprecated, fault)),
        );
        findings
    }

    /// Why the target does not have it at `version`.
    fn lack(&self, need: &Need<'_>, target: Target, version: Option<Version>) -> Option<String> {
        let manual = &self.isa.manual;
        let Some(floor) = need.floors.get(target) else {
            return Some(format!(
                "is not on {target}; it needs {}",
                describe::floors(&need.floors, manual)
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
        standing
            .caveat()
            .filter(|_| !is_still_current || !standing.is_documented)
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
