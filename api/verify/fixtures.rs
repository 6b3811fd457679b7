//! Runs a set of fixtures.

use std::fs;
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use ptxgen_isa_model::manifest::Manifest;
use ptxgen_measure::journal::Journal;
use ptxgen_measure::verify::run_fixture;
use ptxgen_ptxas::Ptxas;
use serde::Serialize;

use crate::database::Database;
use crate::{Answer, Error, Ptxgen};

/// How a set of fixtures fared. `passed`, `failed` and `too_new` count files.
#[derive(Debug, Default, Serialize)]
pub struct FixtureRun {
    /// The release of ptxas.
    pub release: String,
    pub cases: usize,
    pub passed: usize,
    pub failed: usize,
    pub too_new: usize,
    pub faults: Vec<FixtureFault>,
}

/// One thing that went against a fixture's expectation.
#[derive(Debug, Serialize)]
pub struct FixtureFault {
    pub file: String,
    pub message: String,
}

impl Ptxgen {
    /// Runs a set that `emit fixtures` wrote into `folder`, and leaves the database alone.
    pub fn verify_fixtures(
        &self,
        folder: &Path,
        ptxas: Option<&Path>,
    ) -> Result<Answer<FixtureRun>, Error> {
        self.answer(|database| verify(folder, &Ptxas::find(ptxas)?, database))
    }
}

fn verify(folder: &Path, ptxas: &Ptxas, database: &Database) -> Result<FixtureRun> {
    let targets = &database.manual()?.targets;
    // `emit fixtures --out DIR` writes DIR/fixtures, and either folder will do.
    let inner = folder.join("fixtures");
    let folder = if inner.is_dir() { &inner } else { folder };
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

    let progress = |stage, done, total| database.notices.step(stage, done, total);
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

    let mut run = FixtureRun {
        release: ptxas.release().to_owned(),
        ..FixtureRun::default()
    };
    for (fixture, faults) in manifest.fixtures.iter().zip(results) {
        run.cases += fixture.cases.len();
        match faults {
            None => run.too_new += 1,
            Some(faults) if faults.is_empty() => run.passed += 1,
            Some(faults) => {
                run.failed += 1;
                run.faults
                    .extend(faults.into_iter().map(|message| FixtureFault {
                        file: fixture.file.clone(),
                        message,
                    }));
            }
        }
    }
    Ok(run)
}
