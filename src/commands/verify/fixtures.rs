//! Runs a set of fixtures.

use std::fs;
use std::path::{Component, Path};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ptxgen::words::{counted, printable};
use ptxgen_isa_model::Targets;
use ptxgen_isa_model::manifest::Manifest;
use ptxgen_measure::journal::Journal;
use ptxgen_measure::verify::run_fixture;
use ptxgen_ptxas::Ptxas;

use crate::output;

pub fn run(
    folder: &Path,
    ptxas: &Ptxas,
    targets: &Targets,
    notices: &ptxgen::notices::Notices,
) -> Result<ExitCode> {
    // `emit fixtures --out DIR` writes DIR/fixtures, and either folder will do.
    let folder = Some(folder.join("fixtures"))
        .filter(|inner| inner.is_dir())
        .unwrap_or(folder.to_owned());
    let path = folder.join(Manifest::FILE);
    let cannot = || {
        format!(
            "cannot read {}; `ptxgen emit fixtures` writes a set",
            path.display()
        )
    };
    let manifest: Manifest =
        serde_json::from_slice(&fs::read(&path).with_context(cannot)?).with_context(cannot)?;
    ensure!(
        manifest.schema == Manifest::SCHEMA,
        "{} is from a newer ptxgen; upgrade ptxgen",
        path.display()
    );

    let progress = |stage, done, total| notices.step(stage, done, total);
    let results =
        Journal::new(None, [""], &progress).stage("fixtures", &manifest.fixtures, |fixture| {
            let stays_inside = Path::new(&fixture.file)
                .components()
                .all(|part| matches!(part, Component::Normal(_)));
            ensure!(
                stays_inside,
                "{} names {:?}, which is outside its folder",
                path.display(),
                fixture.file
            );
            let file = folder.join(&fixture.file);
            let text = fs::read_to_string(&file)
                .with_context(|| format!("cannot read {}", file.display()))?;
            Ok(run_fixture(ptxas, targets, fixture, &text)?)
        })?;

    let mut report = String::new();
    for (fixture, faults) in manifest.fixtures.iter().zip(&results) {
        report.extend(
            faults
                .iter()
                .flatten()
                .map(|fault| printable(&format!("{}: {fault}", fixture.file)) + "\n"),
        );
    }
    let unjudged = results.iter().filter(|faults| faults.is_none()).count();
    let failed = results
        .iter()
        .flatten()
        .filter(|faults| !faults.is_empty())
        .count();
    let cases = counted(
        manifest
            .fixtures
            .iter()
            .map(|fixture| fixture.cases.len())
            .sum(),
        "case",
    );
    let (release, files, passed) = (
        ptxas.release(),
        counted(results.len(), "file"),
        results.len() - failed - unjudged,
    );
    report += &format!(
        "ptxas {release}, {files} with {cases}: {passed} passed, {failed} failed, {unjudged} too new for it."
    );
    output::print_line(&report)?;
    Ok(if failed == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
