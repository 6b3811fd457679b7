use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use ptxgen::scrape::{ScrapeRequest, ScrapeResult};
use ptxgen::words::counted;

use crate::output;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A saved page, or an address, to read in place of NVIDIA's
    #[arg(long, value_name = "FILE|URL")]
    from: Option<String>,
    /// Exit with status 1 if some line could not be read, or the manual has changes that nobody has reviewed
    #[arg(long)]
    strict: bool,
    /// Store the page even if it lacks much of the stored or built-in manual of its version
    #[arg(long)]
    force: bool,
    /// Download the page even if the cache has it
    #[arg(long)]
    refresh: bool,
    /// The longest wait for the server
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// A mirror of NVIDIA's CUDA documentation [default: PTXGEN_DOCS_URL, else NVIDIA's site]
    #[arg(long, value_name = "URL")]
    docs_url: Option<String>,
}

const EXAMPLES: &str = "\
Examples:
  ptxgen scrape --isa 9.5
  ptxgen scrape --isa 9.2 --from saved/index.html --strict";

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let request = ScrapeRequest {
        from: args.from,
        force: args.force,
        refresh: args.refresh,
        timeout: Duration::from_secs(args.timeout.into()),
        docs_url: args.docs_url,
    };
    let scraped = ptxgen.scrape(&request)?.value;
    output::print_line(&summary(&scraped))?;
    ensure!(
        !args.strict || scraped.problems.is_empty(),
        "{} line(s) could not be read, and the rest is stored; data/curated/ takes errata for them",
        scraped.problems.len()
    );
    ensure!(
        !args.strict || scraped.unreviewed_changes.is_empty(),
        "PTX ISA {} is stored, with {} that nobody has reviewed; docs/new-isa.md says how to review them",
        scraped.version,
        counted(scraped.unreviewed_changes.len(), "change")
    );
    Ok(ExitCode::SUCCESS)
}

fn summary(scraped: &ScrapeResult) -> String {
    let counts = &scraped.counts;
    let mut summary = format!(
        "PTX ISA {}: {} instructions with {} forms, {} sections of special registers, {} directives, {} targets.",
        scraped.version,
        counts.instructions,
        counts.forms,
        counts.special_registers,
        counts.directives,
        counts.targets,
    );
    let remarks = [
        (
            counts.dropped_forms,
            "are no longer documented, and come from an earlier manual or edition",
        ),
        (
            counts.unmeasured_forms,
            "have only the manual's floors; `ptxgen verify` measures them",
        ),
        (
            counts.unreviewed_forms,
            "are unreviewed; `ptxgen query --disposition raw-only` lists them",
        ),
    ];
    for (forms, remark) in remarks {
        if forms > 0 {
            summary += &format!("\n{forms} forms {remark}.");
        }
    }
    let outcome = if scraped.has_changed {
        "Wrote"
    } else {
        "Nothing changed in"
    };
    format!("{summary}\n{outcome} {}.", scraped.database.display())
}
