use std::process::ExitCode;

use anyhow::Result;
use ptxgen::Ptxgen;

use crate::output::{Format, Rows};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  ptxgen versions\n  ptxgen versions --format json")]
pub struct Args {
    /// How to print the rows
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args, ptxgen: &Ptxgen) -> Result<ExitCode> {
    let mut rows = Rows::new(args.format, &["version", "cuda", "driver"]);
    for row in ptxgen.versions()?.value {
        rows.push_record(&row)?;
    }
    rows.finish()?;
    Ok(ExitCode::SUCCESS)
}
