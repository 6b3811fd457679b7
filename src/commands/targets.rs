use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use ptxgen_isa_db::Target;
use serde_json::json;

use crate::database::Database;
use crate::output::{Format, Rows};

const EXAMPLES: &str = "\
A table names the nearest targets that each inherits from; JSON and CSV name them all.

Examples:
  ptxgen targets
  ptxgen targets 10.7f --format json";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The targets to list [default: all]
    targets: Vec<String>,
    /// How to print the rows; plain is one name a line
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args, database: &Database) -> Result<ExitCode> {
    let manual = database.manual()?;
    let asked: Vec<Target> = args
        .targets
        .iter()
        .map(|text| manual.targets.resolve(text))
        .try_collect()?;
    let columns = ["target", "family", "ptx", "cuda", "inherits", "renamed_to"];
    let shown = if args.format == Format::Plain {
        1
    } else {
        columns.len()
    };
    let mut rows = Rows::new(args.format, &columns[..shown]);
    for info in manual
        .targets
        .iter()
        .filter(|info| asked.is_empty() || asked.contains(&info.target))
    {
        let inherits = match args.format {
            Format::Table => manual.targets.parents(info.target),
            _ => manual.targets.bases(info.target),
        };
        let (cuda, renamed) = (
            manual.first_cuda(info.since),
            info.renamed.map(|rename| rename.to),
        );
        let row = [
            json!(info.target),
            json!(info.family),
            json!(info.since),
            json!(cuda),
            json!(inherits),
            json!(renamed),
        ];
        rows.push(row[..shown].to_vec())?;
    }
    rows.finish()?;
    Ok(ExitCode::SUCCESS)
}
