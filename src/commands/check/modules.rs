//! The check of PTX modules.

use anyhow::Result;
use ptxgen_check::check::{Checker, Code, Finding, limits};
use ptxgen_check::reader::{Lines, Module, NotPtx};
use rayon::prelude::*;

use super::diagnostic::Diagnostic;
use super::floors::Floors;
use super::report::{Contents, Report};
use super::{Format, Question};

pub struct ModuleFile {
    pub name: String,
    pub text: String,
    pub has_byte_order_mark: bool,
}

/// A report for each file that is a module.
pub fn check(files: &[ModuleFile], question: &Question<'_>) -> Result<Vec<Result<Report, NotPtx>>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let modules: Vec<_> = files
        .par_iter()
        .map(|file| Module::read(&file.text))
        .collect();
    let isa = question.lookup(modules.iter().flatten().flat_map(Module::spellings))?;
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
) -> Report {
    let (text, manual) = (module.text, &question.manual);
    let mut verdict = checker.module(module, &question.request);
    if file.has_byte_order_mark {
        let message =
            "ptxas refuses a file that starts with a byte-order mark; save it as UTF-8 without one";
        let finding = Finding::new(Code::Syntax, None, message.to_owned(), &[0]);
        verdict.findings.push((finding, None));
    }
    let lines = Lines::new(text);
    let mut diagnostics = Vec::new();
    for (finding, target) in &verdict.findings {
        diagnostics.extend(finding.offsets.iter().map(|&offset| Diagnostic {
            targets: Vec::from_iter(*target),
            ..Diagnostic::new(finding, offset, &lines)
        }));
    }

    let mut diagnostics = merged(diagnostics);
    question
        .policy
        .apply(&mut diagnostics, &file.name, text, &lines);
    let limits = limits(&verdict.needs, manual);
    Report {
        file: file.name.clone(),
        version: verdict.version,
        targets: verdict.targets,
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
