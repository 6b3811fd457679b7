mod ranking;
mod rows;
mod summary;
mod table;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use ptxgen_isa_model::{Floor, Floors, Manual, SectionKind, Target};
use ptxgen_isa_store::store::{Kind, Selection, Unit};

use crate::output::{self, Format};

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
    sort: Option<ranking::Key>,
    #[command(flatten)]
    filters: crate::filters::FilterFlags,
}

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let database = &ptxgen.database();
    if args.count {
        let unit = if args.format == Format::Plain {
            Unit::Spellings
        } else {
            Unit::Forms
        };
        let count = database.count(unit, |manual| args.selection(manual, &database.notices))?;
        output::print_line(&count.to_string())?;
        return Ok(ExitCode::SUCCESS);
    }
    let isa = database.select(|manual| args.selection(manual, &database.notices))?;
    let selection = args.selection(&isa.manual, &database.notices)?;
    let target = selection.needs.or(selection.target);
    if let Some(key) = args.sort {
        ranking::print(&isa, target, key, args.format)?;
        return Ok(ExitCode::SUCCESS);
    }
    match args.format {
        Format::Table => {
            let mut out = output::stdout();
            match summary::baseline(&selection, &isa.manual) {
                Some(baseline) if !args.refused && isa.candidates().next().is_some() => {
                    summary::write(&mut out, &isa, &selection, &baseline, database, args.all)?
                }
                _ => table::write(&mut out, &isa, target, args.all)?,
            }
            out.flush()?;
        }
        Format::Plain => {
            let mut out = output::unstyled();
            for spelling in isa.candidates().map(|form| form.spelling.as_str()).unique() {
                writeln!(out, "{}", ptxgen::words::printable(spelling))?;
            }
            out.flush()?;
        }
        format => rows::print(isa.candidates(), &isa, target, target, format)?,
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// Special registers are listed only when a filter names them.
    fn selection(&self, manual: &Manual, notices: &ptxgen::notices::Notices) -> Result<Selection> {
        let selection = self.filters.filters().selection(manual, notices)?;
        let names_registers = selection
            .prefixes
            .iter()
            .chain(&selection.globs)
            .any(|text| text.starts_with('%'))
            || manual
                .sections_of(SectionKind::SpecialRegister)
                .any(|section| selection.categories.contains(&section.category));
        let kinds = if self.refused {
            vec![Kind::Refusal]
        } else if names_registers {
            vec![Kind::Form, Kind::SpecialRegister]
        } else {
            vec![Kind::Form]
        };
        Ok(Selection { kinds, ..selection })
    }
}

/// The floor on the target asked for; with none, the versions in which some target has the form.
fn span(floors: &Floors, target: Option<Target>) -> Option<Floor> {
    match target {
        Some(target) => floors.get(target),
        None => floors.iter().map(|(_, floor)| floor).reduce(Floor::widen),
    }
}
