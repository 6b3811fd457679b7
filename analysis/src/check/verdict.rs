//! What is to be said of a module on one target, at one version.

use ptxgen_isa_model::{LoweringClass, Standing, Target, Version, describe};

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
        let too_early = version
            .zip(since)
            .filter(|(version, since)| version < since)
            .map(|(version, since)| {
                let message =
                    format!("{target} needs PTX {since} or later, and this is PTX {version}");
                Finding::new(Code::Unavailable, None, message, &[header])
            });
        // That one error stands for every statement.
        let version = version.max(since).filter(|_| version.is_some());
        let of_statements = needs
            .known
            .iter()
            .filter_map(|need| self.finding(need, target, version));
        too_early.into_iter().chain(of_statements).collect()
    }

    fn finding(
        &self,
        need: &Need<'_>,
        target: Target,
        version: Option<Version>,
    ) -> Option<Finding> {
        let (manual, subject) = (&self.isa.manual, &need.subject);
        let lowering = need
            .form
            .and_then(|form| form.lowering.as_ref()?.get(&target));
        let (code, message) = match (need.floors.get(target), version) {
            (None, _) => {
                let floors = describe::floors(&need.floors, manual);
                (
                    Code::Unavailable,
                    format!("`{subject}` is not on {target}; it needs {floors}"),
                )
            }
            (Some(floor), Some(version)) if version < floor.min => {
                let (min, cuda) = (floor.min, manual.first_cuda(floor.min));
                let cuda = cuda
                    .map(|cuda| format!(" (CUDA {cuda})"))
                    .unwrap_or_default();
                (
                    Code::Unavailable,
                    format!(
                        "`{subject}` needs PTX {min}{cuda} on {target}, and this is PTX {version}"
                    ),
                )
            }
            (Some(floor), Some(version))
                if let Some(max) = floor.max.filter(|&max| max < version) =>
            {
                let removal = format!("`{subject}` was removed from {target} after PTX {max}");
                (
                    Code::Unavailable,
                    format!("{removal}, and this is PTX {version}"),
                )
            }
            _ => {
                if let Some(lowering) = lowering
                    && lowering.class == LoweringClass::Emulated
                {
                    let count = lowering.count;
                    let message =
                        format!("`{subject}` is emulated on {target}, by {count} instructions");
                    (Code::Emulated, message)
                } else {
                    let caveat = self.caveat(need, version)?;
                    (Code::Deprecated, format!("`{subject}` {caveat}"))
                }
            }
        };
        Some(Finding::new(code, Some(subject), message, need.offsets))
    }

    /// What the manual holds against something that the target has at `version`.
    fn caveat(&self, need: &Need<'_>, version: Option<Version>) -> Option<String> {
        if need.section.deprecated {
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
