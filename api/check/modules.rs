//! The check of PTX modules.

use std::sync::Arc;

use anyhow::Result;
use ptxgen_check::check::{Checker, Code, Finding, Limit, Need, limits};
use ptxgen_check::reader::{Lines, Module, NotPtx};
use ptxgen_sources::Language;
use ptxgen_sources::Quirk;
use rayon::prelude::*;

use super::binaries::driver_faults_of_module;
use super::diagnostic::Diagnostic;
use super::project::Settings;
use super::report::{Cause, Contents, FileReport};
use super::request::Question;
use super::{hazards, help};

pub struct ModuleFile {
    pub name: String,
    pub text: String,
    pub quirk: Option<Quirk>,
    pub settings: Arc<Settings>,
    pub finds_hazards: bool,
}

/// Returns a report for each file, or the reason why the file is no module.
pub fn check(files: &[ModuleFile], question: &Question<'_>) -> Result<Vec<Result<FileReport>>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let modules: Vec<_> = files
        .par_iter()
        .map(|file| Module::read(&file.text))
        .collect();
    let isa = question.lookup(modules.iter().flatten().flat_map(Module::spellings), &[])?;
    let checker = question.checker(&isa);
    let report = |(file, module): (&ModuleFile, &Result<Module<'_>, NotPtx>)| {
        let module = module.as_ref().map_err(Clone::clone)?;
        Ok(report(file, module, &checker, question))
    };
    Ok(files.par_iter().zip(&modules).map(report).collect())
}

fn report(
    file: &ModuleFile,
    module: &Module<'_>,
    checker: &Checker<'_>,
    question: &Question<'_>,
) -> FileReport {
    let (text, manual) = (module.text, &question.manual);
    let mut verdict = checker.module(module, &file.settings.request);
    if let Some(quirk) = file.quirk {
        let (offset, message) = match quirk {
            Quirk::ByteOrderMark => (
                0,
                "ptxas refuses a file that starts with a byte-order mark; save it as UTF-8 without one",
            ),
            Quirk::CommentEndsAtCr(offset) => (
                offset,
                "ptxas does not end this comment at a CR; save the file with LF or CRLF line ends",
            ),
        };
        let finding = Finding::new(Code::Syntax, None, message.to_owned(), &[offset]);
        verdict.findings.push((finding, None));
    }
    if let Some(driver) = file.settings.driver {
        let is_retargeted = file.settings.request.retarget;
        let faults = driver_faults_of_module(module, &verdict, is_retargeted, driver, manual);
        verdict.findings.extend(faults);
    }
    let lines = Lines::new(text);
    let mut diagnostics = Vec::new();
    for (finding, target) in &verdict.findings {
        diagnostics.extend(finding.offsets.iter().map(|&offset| Diagnostic {
            targets: Vec::from_iter(*target),
            ..Diagnostic::new(finding, offset, &lines)
        }));
    }

    if file.finds_hazards {
        diagnostics.extend(hazards::diagnostics(text, &lines));
    }

    let mut diagnostics = merged(diagnostics);
    help::add(&mut diagnostics, checker, verdict.version);
    let policy = &file.settings.policy;
    policy.apply(&mut diagnostics, Language::Ptx, text, &lines);
    let mut report = FileReport::new(
        file.name.clone(),
        Contents::Module,
        diagnostics,
        verdict.targets,
        verdict.version,
    );
    let cause = |need: &&Need<'_>| Cause {
        line: lines
            .position(need.offsets.first().copied().unwrap_or(0))
            .line,
        spelling: need.subject.clone(),
        target_count: need.floors.iter().count(),
    };
    for Limit {
        target,
        floor,
        causes,
    } in limits(&verdict.needs, manual)
    {
        report
            .limits
            .insert(target, causes.iter().map(cause).collect());
        if let Some(floor) = floor {
            report.floors.insert(target, floor.min);
            report
                .last_versions
                .extend(floor.max.map(|last| (target, last)));
        }
    }
    report
}

/// Sorts the diagnostics by their places, and keeps one of what holds on several targets.
fn merged(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by(|a, b| {
        (a.position, a.severity, &a.message).cmp(&(b.position, b.severity, &b.message))
    });
    diagnostics.dedup_by(|later, earlier| {
        let is_same = (earlier.position, &earlier.message) == (later.position, &later.message);
        if is_same {
            earlier.targets.append(&mut later.targets);
        }
        is_same
    });
    diagnostics
}
