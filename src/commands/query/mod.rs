mod summary;
mod table;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use ptxgen::Ptxgen;
use ptxgen::query::{Forms, Query, Ranking};
use ptxgen::words::printable;
use ptxgen_isa_store::store::Unit;
use serde_json::json;

use crate::output::{self, Format, Rows};

const EXAMPLES: &str = "\
Different filters must all hold. One that is repeated, or given a list with commas, asks for any of its values.

Examples:
  ptxgen query --needs sm_107f
  ptxgen query --target B200 --not-target 5090
  ptxgen query --opcode cvt --match '*e4m3*' --target 89 --cuda 12.4
  ptxgen query --lowering emulated --target sm_100
  ptxgen query --match '*mma*e4m3*' --target sm_90a --sort throughput
  ptxgen query --since 9.3 --format plain
  ptxgen query --category texture --count";

const COLUMNS: &[&str] = &[
    "spelling",
    "operands",
    "shape",
    "instruction",
    "category",
    "deprecated",
    "disposition",
    "evidence",
    "min_version",
    "max_version",
    "removed",
    "targets",
    "lowering",
    "message",
    "latency",
    "throughput",
    "operations",
];

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How to print the answer; plain is one distinct spelling a line
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Print only the number of forms; with --format plain, of spellings
    #[arg(long)]
    count: bool,
    /// Leave nothing out of a long table
    #[arg(long)]
    all: bool,
    /// List the candidates that ptxas refuses on every target, in place of forms
    #[arg(long)]
    refused: bool,
    /// List the forms that have this timing, fastest first. Matrix products are ranked by their operations in a cycle
    #[arg(long, value_enum, conflicts_with_all = ["count", "refused"])]
    sort: Option<SortKey>,
    #[command(flatten)]
    filters: crate::filters::FilterFlags,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum SortKey {
    /// The cycles from one statement to the next that depends on it
    Latency,
    /// Warp-level statements in a cycle, on one SM
    Throughput,
}

pub fn run(args: Args, ptxgen: &Ptxgen) -> Result<ExitCode> {
    let query = Query {
        filters: args.filters.filters(),
        refused: args.refused,
    };
    if args.count {
        // The count is that of the lines that the format would print.
        let unit = match args.format {
            Format::Plain => Unit::Spellings,
            _ => Unit::Forms,
        };
        output::print_line(&ptxgen.count(&query, unit)?.value.to_string())?;
        return Ok(ExitCode::SUCCESS);
    }
    let ranking = args.sort.map(|key| match key {
        SortKey::Latency => Ranking::Latency,
        SortKey::Throughput => Ranking::Throughput,
    });
    let answer = ptxgen.query(&query, ranking)?.value;
    match args.format {
        Format::Table if ranking.is_some() => print_timings(&answer)?,
        Format::Table => {
            let mut out = output::stdout();
            match ptxgen.compare(&answer)?.value {
                Some(comparison) => summary::write(&mut out, &answer, &comparison, args.all)?,
                None => table::write(&mut out, &answer, args.all)?,
            }
            out.flush()?;
        }
        Format::Plain => {
            let mut out = output::unstyled();
            for spelling in answer.forms.iter().map(|it| &it.spelling).unique() {
                writeln!(out, "{}", printable(spelling.as_str()))?;
            }
            out.flush()?;
        }
        Format::Json | Format::Csv => {
            let mut rows = Rows::new(args.format, COLUMNS);
            for row in answer.rows() {
                rows.push_record(&row)?;
            }
            rows.finish()?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn print_timings(answer: &Forms) -> io::Result<()> {
    let columns = ["latency", "throughput", "operations", "memory", "form"];
    let mut rows = Rows::new(Format::Table, &columns);
    for form in &answer.forms {
        let Some(timing) = answer.timed_on.and_then(|chip| form.timing_on(chip)) else {
            continue;
        };
        let figures = [timing.latency, timing.throughput, timing.operations];
        let mut row = figures
            .map(|figure| json!(figure.map(|it| it.to_string())))
            .to_vec();
        row.extend([json!(timing.memory), json!(form.syntax())]);
        rows.push(row)?;
    }
    rows.finish()
}
