use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use ptxgen_isa_db::snapshot;
use ptxgen_toolchain::build::write_whole;

use crate::database::Database;
use crate::filters::Filters;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder to write; in ptxgen's own source it is data/snapshot
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// What to record of the page's origin, in place of its file name or address
    #[arg(long, value_name = "TEXT")]
    origin: Option<String>,
}

const EXAMPLES: &str = "\
Examples:
  ptxgen snapshot --db verified.db --out data/snapshot";

pub fn run(args: Args, database: &Database) -> anyhow::Result<ExitCode> {
    let mut isa = database.load(&Filters::default())?;
    if let Some(origin) = args.origin {
        isa.manual.source.origin = origin;
    }
    for (name, text) in snapshot::write(&isa) {
        let path = args.out.join(name);
        write_whole(&path, text.as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    writeln!(
        std::io::stdout(),
        "Wrote PTX ISA {} to {}.",
        isa.manual.version,
        args.out.display()
    )?;
    Ok(ExitCode::SUCCESS)
}
