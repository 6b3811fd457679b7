//! Writes the data as the text that is built into the program.

use std::path::PathBuf;

use anyhow::{Context, Result};
use itertools::Itertools;
use ptxgen_isa_model::{Isa, Version};
use ptxgen_isa_store::snapshot;
use serde::Serialize;

use crate::builtin;
use crate::database::Database;
use crate::entry::{Answer, Error, Ptxgen};
use crate::filters::Filters;

#[derive(Debug, Clone)]
pub struct SnapshotRequest {
    /// The folder to write.
    pub out: PathBuf,
    /// What to record as the origin of the page of the version that answers.
    pub origin: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct SnapshotResult {
    /// The versions that were written, oldest first.
    pub versions: Vec<Version>,
}

impl Ptxgen {
    /// Writes the built-in versions and the database's, or only the version that the options name.
    pub fn snapshot(&self, request: SnapshotRequest) -> Result<Answer<SnapshotResult>, Error> {
        self.answer(|database| {
            let answering = database.manual()?.version;
            let mut isas = match database.isa {
                Some(_) => vec![database.load(&Filters::default())?],
                None => all_versions(database)?,
            };
            if let Some(origin) = request.origin
                && let Some(isa) = isas.iter_mut().find(|isa| isa.manual.version == answering)
            {
                isa.manual.source.origin = origin;
            }
            let out = request.out.display();
            snapshot::save(&request.out, &snapshot::write_versions(&isas))
                .with_context(|| format!("cannot write the snapshot, so {out} is as it was"))?;
            let versions = isas.iter().map(|isa| isa.manual.version).collect();
            Ok(SnapshotResult { versions })
        })
    }
}

/// Every version, oldest first, each with the latest results that any of them has.
fn all_versions(database: &Database) -> Result<Vec<Isa>> {
    let built_in = builtin::snapshot();
    let (stored, mut results) = (database.stored_versions()?, built_in.results()?);
    let mut isas = Vec::new();
    for version in built_in
        .versions()?
        .into_iter()
        .merge(stored.clone())
        .dedup()
    {
        let isa = database.at(version).load(&Filters::default())?;
        if stored.contains(&version) {
            results.absorb(&isa);
        }
        isas.push(isa);
    }
    Ok(isas.into_iter().map(|isa| results.lend_to(isa)).collect())
}
