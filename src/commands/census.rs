use std::process::ExitCode;

use crate::database::Database;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _database: &Database) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`census` is not built yet")
}
