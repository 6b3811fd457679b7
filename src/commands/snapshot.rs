use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use itertools::Itertools;
use ptxgen::builtin;
use ptxgen::database::Database;
use ptxgen::filters::Filters;
use ptxgen_isa_model::Isa;
use ptxgen_isa_store::snapshot::{self, Snapshot};

use crate::output;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder to write; in ptxgen's own source it is data/snapshot
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// What to record of the origin of the database's newest page, in place of its file name or address
    #[arg(long, value_name = "TEXT")]
    origin: Option<String>,
}

const EXAMPLES: &str = "\
It writes the built-in versions and the database's, which share their results; with --isa, that version alone.

Examples:
  ptxgen snapshot --db verified.db --out data/snapshot";

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let database = &ptxgen.database();
    let answering = database.read(|source| Ok(source.version))?;
    let mut isas = match database.isa {
        Some(_) => vec![database.load(&Filters::default())?],
        None => all_versions(database)?,
    };
    if let Some(origin) = args.origin
        && let Some(isa) = isas.iter_mut().find(|isa| isa.manual.version == answering)
    {
        isa.manual.source.origin = origin;
    }
    let out = args.out.display();
    snapshot::save(&args.out, &snapshot::write_versions(&isas))
        .with_context(|| format!("cannot write the snapshot, so {out} is as it was"))?;

    let versions = isas.iter().map(|isa| isa.manual.version).join(", ");
    output::print_line(&format!("Wrote PTX ISA {versions} to {out}."))?;
    Ok(ExitCode::SUCCESS)
}

/// Oldest first, each with the latest results that any of them has.
fn all_versions(database: &Database) -> Result<Vec<Isa>> {
    let built_in = Snapshot::new(builtin::snapshot_files());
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
