use std::process::ExitCode;

use anyhow::{Result, ensure};
use itertools::Itertools;
use ptxgen::target_names;
use ptxgen_isa_model::gpus::GPUS;
use ptxgen_isa_model::{Manual, Target};
use serde_json::json;

use crate::output::{Format, Rows};

const EXAMPLES: &str = "\
A table names the nearest targets that each inherits from, and two of its GPUs. JSON and CSV name them all.

Examples:
  ptxgen targets
  ptxgen targets H100 Blackwell
  ptxgen targets 10.7f --format json";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The targets, GPUs or architectures to list [default: all]
    targets: Vec<String>,
    /// How to print the rows; plain is one name a line
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let database = &ptxgen.database();
    let manual = database.manual()?;
    let asked: Vec<Vec<Target>> = args
        .targets
        .iter()
        .map(|text| targets_named(text, &manual, &database.notices))
        .try_collect()?;
    let asked = asked.concat();
    let columns = [
        "target",
        "family",
        "ptx",
        "cuda",
        "inherits",
        "renamed_to",
        "driver",
        "gpus",
    ];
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
        let toolkit = manual.first_toolkit(info.since);
        let mut gpus = manual.targets.gpus(info.target).map(|gpu| gpu.name);
        let row = [
            json!(info.target),
            json!(info.family),
            json!(info.since),
            json!(toolkit.map(|it| it.cuda)),
            json!(inherits),
            json!(info.renamed.map(|rename| rename.to)),
            json!(toolkit.and_then(|it| it.driver)),
            match args.format {
                Format::Table => json!(gpus.take(2).join(", ")),
                Format::Csv => json!(gpus.join(", ")),
                _ => json!(gpus.collect_vec()),
            },
        ];
        rows.push(row[..shown].to_vec())?;
    }
    rows.finish()?;
    Ok(ExitCode::SUCCESS)
}

/// A name such as `Blackwell` gives one for each of its chips.
fn targets_named(
    text: &str,
    manual: &Manual,
    notices: &ptxgen::notices::Notices,
) -> Result<Vec<Target>> {
    target_names::resolve(text, manual, notices)
        .map(|target| vec![target])
        .or_else(|error| {
            let gpus = GPUS.named(text);
            let targets = gpus
                .iter()
                .filter_map(|gpu| manual.targets.most_capable(gpu.chip))
                .collect_vec();
            ensure!(!targets.is_empty(), error);
            Ok(targets)
        })
}
