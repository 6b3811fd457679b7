use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use crate::output::{Format, Rows};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  ptxgen versions\n  ptxgen versions --format json")]
pub struct Args {
    /// How to print the rows
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let database = &ptxgen.database();
    let manual = database.manual()?;
    let mut rows = Rows::new(args.format, &["version", "cuda", "driver"]);
    for version in manual.versions() {
        let toolkit = manual.first_toolkit(version);
        rows.push(vec![
            json!(version),
            json!(toolkit.map(|it| it.cuda)),
            json!(toolkit.and_then(|it| it.driver)),
        ])?;
    }
    rows.finish()?;
    Ok(ExitCode::SUCCESS)
}
