//! The check of PTX modules.

use anyhow::Result;
use ptxgen_analysis::check::{Checker, Finding, declared_target, declared_version, limits};
use ptxgen_analysis::reader::{Lines, Module, NotPtx};
use ptxgen_analysis::source::File;
use ptxgen_isa_db::Target;
use rayon::prelude::*;

use super::diagnostic::Diagnostic;
use super::floors::Floors;
use super::report::{Contents, Report};
use super::{Format, Question};

/// A report for each file that is a module.
pub fn check(files: &[File], question: &Question<'_>) -> Result<Vec<Result<Report, NotPtx>>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let modules: Vec<_> = files
        .par_iter()
        .map(|file| Module::read(&file.text))
        .collect();
    let isa = question.lookup(modules.iter().flatten().flat_map(Module::spellings))?;
    let checker = question.checker(&isa);
    let report = |(file, module): (&File, &Result<Module<'_>, NotPtx>)| {
        let name = file.path.to_string_lossy().into_owned();
        Ok(report(
            name,
            module.as_ref().map_err(Clone::clone)?,
            &checker,
            question,
        ))
    };
    Ok(files.par_iter().zip(&modules).map(report).collect())
}

fn report(
    name: String,
    module: &Module<'_>,
    checker: &Checker<'_>,
    question: &Question<'_>,
) -> Report {
    let (text, manual, needs) = (module.text, &question.manual, checker.needs(module));
    let lines = Lines::new(text);
    let mut diagnostics = Vec::new();
    let mut add = |findings: &[Finding], target: Option<Target>| {
        for finding in findings {
            diagnostics.extend(finding.offsets.iter().map(|&offset| Diagnostic {
                targets: Vec::from_iter(target),
                ..Diagnostic::new(finding, offset, &lines)
            }));
        }
    };
    add(&needs.findings, None);
    let mut targets = question.targets.clone();
    if targets.is_empty() {
        match declared_target(module, manual) {
            Ok(target) => targets.push(target),
            Err(finding) => add(&[finding], None),
        }
    }
    let version_for = |target: Option<Target>| {
        // Whoever asks about another target would raise the version to one that has it.
        let asked = target.filter(|_| !question.targets.is_empty());
        let least = asked
            .and_then(|it| manual.targets.get(it))
            .map(|info| info.since);
        let raised =
            declared_version(module).map(|declared| least.map_or(declared, |it| it.max(declared)));
        question.version.or(raised)
    };
    let header = module.target.map_or(0, |token| token.offset);
    for &target in &targets {
        add(
            &checker.findings(&needs, target, version_for(Some(target)), header),
            Some(target),
        );
        add(&checker.kernel_findings(module, target), Some(target));
    }

    let mut diagnostics = merged(diagnostics);
    question.policy.apply(&mut diagnostics, &name, text, &lines);
    let limits = limits(&needs, manual);
    Report {
        file: name,
        version: version_for(targets.first().copied()),
        targets,
        diagnostics,
        floors: match question.format {
            Format::Text => Floors::with_table(&limits, &lines, manual),
            Format::Json => Floors::with_causes(&limits, &lines),
            Format::Sarif => Floors::default(),
        },
        contents: Contents::Module,
    }
}

/// In the order of the file, with one for what holds on several targets.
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
