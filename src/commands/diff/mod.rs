mod targets;
mod versions;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, bail};
use ptxgen::Ptxgen;
use ptxgen_isa_model::Version;

use crate::output::{self, TextOrJson};

const EXAMPLES: &str = "\
Two numbers such as 8.9 and 9.0 are ISA versions. For those targets write sm_89 and sm_90.

Examples:
  ptxgen diff 9.4 9.5
  ptxgen diff 9.2 9.4 --format json
  ptxgen diff sm_100a sm_120a
  ptxgen diff H100 B200";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The ISA version, target or GPU to compare from
    from: String,
    /// The ISA version, target or GPU to compare to
    to: String,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    /// Leave no spelling out of a long list
    #[arg(long)]
    all: bool,
}

pub fn run(args: Args, ptxgen: &Ptxgen) -> Result<ExitCode> {
    let mut out = output::stdout();
    match (args.from.parse::<Version>(), args.to.parse::<Version>()) {
        (Ok(from), Ok(to)) => {
            let diff = ptxgen.diff_versions(from, to)?.value;
            match args.format {
                TextOrJson::Text => versions::write(&mut out, &diff, args.all)?,
                TextOrJson::Json => output::json_lines([&diff])?,
            }
        }
        (Err(_), Err(_)) => {
            let diff = ptxgen.diff_targets(&args.from, &args.to)?.value;
            match args.format {
                TextOrJson::Text => targets::write(&mut out, &diff, args.all)?,
                TextOrJson::Json => output::json_lines([&diff])?,
            }
        }
        _ => {
            bail!("give two ISA versions, such as 9.4 9.5, or two targets, such as sm_90a sm_100a")
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
