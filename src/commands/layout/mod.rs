mod svg;
mod text;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use ptxgen::Ptxgen;
use ptxgen::layout::{Layout, LayoutRequest};
use serde_json::Value;

use crate::output::{self, Rows};

const EXAMPLES: &str = "\
a is M×K, b is K×N, and c and d are M×N. An element's number within a register counts from the low bits.

Examples:
  ptxgen layout mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 --operand a
  ptxgen layout wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 --operand d --thread 37
  ptxgen layout mma.sp.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 --operand e --select f=1 --at 9,2
  ptxgen layout ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 --format svg";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A spelling, or a whole statement
    spelling: String,
    /// Only this operand
    #[arg(long, value_name = "NAME")]
    operand: Option<String>,
    /// Only the elements of this thread, counted in its warp, or for wgmma in its warpgroup
    #[arg(long, value_name = "N")]
    thread: Option<u32>,
    /// Only the element at this place, counted from 0
    #[arg(long, value_name = "ROW,COLUMN", value_parser = parse_place)]
    at: Option<(u32, u32)>,
    /// The value of an operand that selects metadata or scales [default: 0]
    #[arg(long, value_name = "OPERAND=N", value_parser = parse_selection)]
    select: Vec<(String, u32)>,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// A drawing and the formulas, for people
    #[default]
    Table,
    /// A row for each element
    Csv,
    /// One picture
    Svg,
    /// One object a line for each operand
    Json,
}

fn parse_place(text: &str) -> Result<(u32, u32), &'static str> {
    let read =
        |(row, column): (&str, &str)| row.trim().parse().ok().zip(column.trim().parse().ok());
    text.split_once(',')
        .and_then(read)
        .ok_or("give a row and a column, such as 9,2")
}

fn parse_selection(text: &str) -> Result<(String, u32), &'static str> {
    let read = |(name, value): (&str, &str)| Some((name.to_owned(), value.parse().ok()?));
    text.split_once('=')
        .and_then(read)
        .ok_or("give an operand and a number, such as f=1")
}

pub fn run(args: Args, ptxgen: &Ptxgen) -> Result<ExitCode> {
    let request = LayoutRequest {
        spelling: args.spelling,
        operand: args.operand,
        thread: args.thread,
        at: args.at,
        select: args.select,
    };
    let layouts = ptxgen.layout(&request)?.value;
    let mut out = output::stdout();
    match args.format {
        Format::Table => {
            let is_whole = request.thread.is_none() && request.at.is_none();
            text::write(&mut out, &layouts, is_whole)?;
        }
        Format::Svg => svg::write(&mut out, &layouts)?,
        Format::Csv => write_csv(&layouts)?,
        Format::Json => output::json_lines(&layouts)?,
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn write_csv(layouts: &[Layout]) -> io::Result<()> {
    let columns = [
        "operand", "thread", "register", "element", "row", "column", "matrix",
    ];
    let mut rows = Rows::new(output::Format::Csv, &columns);
    for layout in layouts {
        for cell in &layout.chosen {
            let numbers = [
                cell.thread,
                cell.register,
                cell.element,
                cell.row,
                cell.column,
                cell.matrix,
            ];
            rows.push(
                [layout.operand.as_str().into()]
                    .into_iter()
                    .chain(numbers.map(Value::from))
                    .collect(),
            )?;
        }
    }
    rows.finish()
}
