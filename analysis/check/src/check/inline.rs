//! What is to be said of the PTX in one source file.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use ptxgen_isa_model::cuda::CudaRelease;
use ptxgen_isa_model::{Target, Version};
use ptxgen_sources::{Build, Origin, Snippet, Truth};
use rustc_hash::{FxHashMap, FxHashSet};

use super::snippet::{OtherStatements, unresolved};
use super::verdict::Compilation;
use super::{Checker, Code, Finding, Needs, Severity};
use crate::snippets::Snippets;

/// A finding whose one offset is in the source file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remark {
    pub finding: Finding,
    /// The targets that the finding holds for; none if it does not depend on the target.
    pub targets: Vec<Target>,
    /// The whole statement in the file.
    pub statement: Range<usize>,
}

#[derive(Debug, Default)]
pub struct SourceVerdict {
    /// The remarks, in the order of the file.
    pub remarks: Vec<Remark>,
    /// The number of `asm` statements, and of other strings with PTX, that were checked.
    pub statements: usize,
    /// The least version that each target needs, if it has all that is certainly compiled for it.
    pub floors: BTreeMap<Target, Version>,
}

/// The ways in which undecided conditions let one statement be read.
type Variants<'v, 'a> = [(&'a Snippet, Needs<'v>)];

fn remarks_of(
    finding: &Finding,
    snippet: &Snippet,
    is_doubtful: bool,
    target: Option<Target>,
) -> impl Iterator<Item = Remark> {
    finding.offsets.iter().map(move |offset| Remark {
        finding: Finding {
            message: finding.message.clone(),
            subject: finding.subject.clone(),
            offsets: vec![snippet.text.origin(*offset)],
            severity: if is_doubtful || snippet.gaps.contains(offset) {
                Severity::Note
            } else {
                finding.severity
            },
            ..*finding
        },
        targets: Vec::from_iter(target),
        statement: snippet.span.clone(),
    })
}

/// How many of some lists have a finding with each message.
fn tally(lists: &[Vec<Finding>]) -> FxHashMap<&str, usize> {
    let messages = lists
        .iter()
        .flat_map(|findings| findings.iter().map(|it| it.message.as_str()).unique());
    messages.counts().into_iter().collect()
}

impl<'a> Checker<'a> {
    /// `builds` are those that the file was extracted for. `cuda` is the release that the user named, if any.
    pub fn source(
        &self,
        snippets: &'a Snippets<'_>,
        builds: &[Build],
        cuda: Option<CudaRelease>,
    ) -> SourceVerdict {
        let mut others = OtherStatements::new(snippets);
        let mut statements = Vec::new();
        for (snippet, module) in snippets
            .iter()
            .filter(|(it, _)| it.origin != Origin::Mention)
        {
            let mut needs = self.needs(module, false);
            needs.findings = self.snippet_findings(snippet, module, &needs, &others);
            others.pass(snippet, module);
            let is_ptx =
                snippet.is_assembly() || !(needs.known.is_empty() && needs.findings.is_empty());
            if is_ptx {
                statements.push((snippet, needs));
            }
        }
        let mut verdict = SourceVerdict::default();
        let key = |snippet: &Snippet| (snippet.span.start, snippet.ordinal);
        for variants in statements.chunk_by(|a, b| key(a.0) == key(b.0)) {
            verdict.statements += 1;
            verdict.remarks.extend(on_any_target(variants));
            for (index, build) in builds.iter().enumerate() {
                verdict
                    .remarks
                    .extend(self.in_build(variants, index, build));
            }
        }
        for (index, build) in builds.iter().enumerate() {
            verdict.floors.extend(self.floor(&statements, index, build));
            verdict
                .remarks
                .extend(self.missing_target(&statements, index, build, cuda));
        }
        drop_repeated_in_expansions(&mut verdict.remarks, &statements);
        for (span, why) in &snippets.extraction.unread {
            verdict.remarks.push(Remark {
                finding: unresolved(
                    None,
                    &format!("this `asm` statement was not checked: {why}"),
                    span.start,
                ),
                targets: Vec::new(),
                statement: span.clone(),
            });
        }
        verdict.remarks = merged(verdict.remarks);
        verdict
    }

    /// An error at the first statement, if the CUDA release or the PTX version lacks the build's target.
    fn missing_target(
        &self,
        statements: &Variants<'_, '_>,
        index: usize,
        build: &Build,
        cuda: Option<CudaRelease>,
    ) -> Option<Remark> {
        let target = build.target?;
        let mut snippets = statements.iter().map(|(snippet, _)| *snippet);
        let certain = snippets.clone().find(|it| it.presence[index] == Truth::Yes);
        let (finding, snippet) = match cuda {
            Some(cuda) => {
                let lack = cuda.lack_of(target, &self.isa.manual)?;
                let finding = Finding::new(Code::Unavailable, None, lack, &[0]);
                (finding, certain.or(snippets.next())?)
            }
            None => {
                let compilation = Compilation::of(target, build.version);
                (
                    self.findings(&Needs::default(), compilation, 0).pop()?,
                    certain?,
                )
            }
        };
        remarks_of(&finding, snippet, false, Some(target)).next()
    }

    fn in_build(&self, variants: &Variants<'_, '_>, index: usize, build: &Build) -> Vec<Remark> {
        let is_compiled = |snippet: &Snippet| {
            snippet.presence[index] != Truth::No
                && snippet.origin != Origin::Definition { is_used: true }
        };
        let Some(target) = build.target else {
            return Vec::new();
        };
        let since = self.isa.manual.targets.get(target).map(|info| info.since);
        let variants = variants
            .iter()
            .filter(|(snippet, _)| is_compiled(snippet))
            .collect_vec();
        let findings = |needs: &Needs<'_>| {
            self.findings(needs, Compilation::of(target, build.version.max(since)), 0)
        };
        let by_variant = variants
            .iter()
            .map(|(_, needs)| findings(needs))
            .collect_vec();
        let counts = tally(&by_variant);
        let mut remarks = Vec::new();
        for ((snippet, _), findings) in variants.iter().zip(&by_variant) {
            for finding in findings {
                let is_certain = snippet.presence[index] == Truth::Yes
                    && snippet.is_assembly()
                    && counts[finding.message.as_str()] == variants.len();
                let is_doubtful = finding.severity == Severity::Error && !is_certain;
                remarks.extend(remarks_of(finding, snippet, is_doubtful, Some(target)));
            }
        }
        remarks
    }

    fn floor(
        &self,
        statements: &Variants<'_, '_>,
        index: usize,
        build: &Build,
    ) -> Option<(Target, Version)> {
        let target = build.target?;
        let mut least = self.isa.manual.targets.get(target)?.since;
        for (snippet, needs) in statements {
            if snippet.presence[index] == Truth::Yes && snippet.is_assembly() {
                for need in &needs.known {
                    least = least.max(need.floors.get(target)?.min);
                }
            }
        }
        Some((target, least))
    }
}

fn on_any_target(variants: &Variants<'_, '_>) -> Vec<Remark> {
    let by_variant = variants
        .iter()
        .map(|(_, needs)| needs.findings.clone())
        .collect_vec();
    let counts = tally(&by_variant);
    let mut remarks = Vec::new();
    for ((snippet, _), findings) in variants.iter().zip(&by_variant) {
        for finding in findings {
            let may_not_occur =
                snippet.is_guess && counts[finding.message.as_str()] < variants.len();
            remarks.extend(remarks_of(finding, snippet, may_not_occur, None));
        }
        for (offset, message) in &snippet.faults {
            let mut finding = Finding::new(Code::Constraint, None, message.clone(), &[*offset]);
            if snippet.is_guess {
                finding.severity = Severity::Note;
            }
            remarks.push(Remark {
                finding,
                targets: Vec::new(),
                statement: snippet.span.clone(),
            });
        }
    }
    remarks
}

/// What is wrong with the body of a macro is said there, and not again at each use.
fn drop_repeated_in_expansions(remarks: &mut Vec<Remark>, statements: &Variants<'_, '_>) {
    let (mut said, mut expansions) = (FxHashSet::default(), FxHashSet::default());
    for (snippet, needs) in statements {
        if snippet.origin == (Origin::Definition { is_used: true }) {
            said.extend(
                needs
                    .findings
                    .iter()
                    .map(|finding| finding.message.as_str()),
            );
        } else if snippet.origin == Origin::Expansion {
            expansions.insert(snippet.span.start);
        }
    }
    remarks.retain(|it| {
        !(expansions.contains(&it.statement.start) && said.contains(it.finding.message.as_str()))
    });
}

/// Keeps the gravest remark for each place and message, and gives it the targets of all.
fn merged(mut remarks: Vec<Remark>) -> Vec<Remark> {
    fn key(remark: &Remark) -> (&[usize], &str) {
        (&remark.finding.offsets, &remark.finding.message)
    }
    remarks.sort_by(|a, b| (key(a), a.finding.severity).cmp(&(key(b), b.finding.severity)));
    remarks.dedup_by(|later, earlier| {
        let is_same = key(later) == key(earlier);
        if is_same {
            earlier.targets = earlier
                .targets
                .iter()
                .chain(&later.targets)
                .copied()
                .sorted()
                .dedup()
                .collect();
        }
        is_same
    });
    remarks.sort_by_key(|it| (it.finding.offsets[0], it.finding.severity));
    for Remark { finding, .. } in &mut remarks {
        if finding.severity == Severity::Note && finding.code == Code::Unavailable {
            finding.message += "; whether this is compiled there could not be decided";
        }
    }
    remarks
}
