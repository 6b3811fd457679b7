//! Which thread and register hold each element of a matrix operand.

mod svg;
mod text;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use ptxgen::builtin;
use ptxgen::words::printable;
use ptxgen_isa_model::Form;
use ptxgen_isa_model::fragment::{Cell, Fragment, Fragments};
use ptxgen_lookup::Index;
use serde_json::{Map, Value, json};

use super::descriptor;
use super::show::{self, Question};
use crate::output::{self, Rows};

const EXAMPLES: &str = "\
a is M×K, b is K×N, and c and d are M×N. An element's number within a register counts from the low bits.

Examples:
  ptxgen layout mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 --operand a
  ptxgen layout wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 --operand d --thread 37
  ptxgen layout mma.sp.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 --operand e --select f=1 --at 9,2
  ptxgen layout ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 --format svg";

const OPAQUE: &str =
    "the manual leaves the layout of `wmma` fragments unspecified, and it may differ between chips";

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

/// One operand's layout, as it was asked for.
struct View<'a> {
    operand: &'a str,
    fragment: &'a Fragment,
    /// The value of each of its selectors.
    selected: Vec<(&'a str, u32)>,
    /// The whole matrix.
    cells: Vec<Cell>,
    /// Those that `--thread` and `--at` leave.
    chosen: Vec<Cell>,
}

fn parse_place(text: &str) -> Result<(u32, u32), &'static str> {
    let read =
        |(row, column): (&str, &str)| row.trim().parse().ok().zip(column.trim().parse().ok());
    text.split_once(',')
        .and_then(read)
        .ok_or("give a row and a column, such as 9,2")
}

fn parse_selection(text: &str) -> Result<(String, u32), &'static str> {
    let read = |(name, value): (&str, &str)| Some((operand_name(name), value.parse().ok()?));
    text.split_once('=')
        .and_then(read)
        .ok_or("give an operand and a number, such as f=1")
}

/// The manual writes `sp-meta`, and people write `A`.
fn operand_name(text: &str) -> String {
    text.replace('-', "_").to_ascii_lowercase()
}

/// What `show` says of a form's layouts.
pub fn pointer(form: &Form) -> Option<String> {
    if form.spelling.opcode() == "wmma" {
        return Some(format!("opaque: {OPAQUE}"));
    }
    let fragments = form.fragments.as_ref()?;
    let operands = fragments.operands.iter().map(|(name, _)| name).join(", ");
    Some(format!(
        "{operands} ({}): `ptxgen layout {}`",
        fragments.evidence(),
        form.spelling
    ))
}

pub fn run(args: Args, ptxgen: &ptxgen::Ptxgen) -> Result<ExitCode> {
    let database = &ptxgen.database();
    let (question, vocabulary) = (Question::new(&args.spelling), builtin::vocabulary()?);
    let isa = database.lookup(&[&question.spelling])?;
    let forms = question.narrow(Index::new(&isa, &vocabulary).find(&question.spelling));
    // Of `wgmma`'s two forms, the one with A in registers has every layout.
    let layouts = |form: &&Form| form.fragments.as_ref().map(|it| it.operands.len());
    let Some(form) = forms.iter().copied().max_by_key(layouts) else {
        ensure!(
            question.spelling.split('.').next() != Some("wmma"),
            "{OPAQUE}; `mma` has documented ones"
        );
        bail!(
            "{}",
            show::miss(&question.spelling, &isa, database, &vocabulary)?
        );
    };
    let fragments = form.fragments.as_deref().with_context(|| why_none(form))?;
    let views = views(&args, form, fragments)?;

    let spelling = form.spelling.as_str();
    let mut out = output::stdout();
    match args.format {
        Format::Table => {
            let is_whole = args.thread.is_none() && args.at.is_none();
            text::write(&mut out, spelling, fragments, &views, is_whole)?;
        }
        Format::Svg => svg::write(&mut out, spelling, &views)?,
        Format::Csv => write_csv(&views)?,
        Format::Json => {
            for view in &views {
                writeln!(out, "{}", view.to_json(spelling, fragments))?;
            }
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn why_none(form: &Form) -> String {
    let spelling = printable(form.spelling.as_str());
    if form.spelling.opcode() == "wmma" {
        return format!("`{spelling}` is opaque: {OPAQUE}; `mma` has documented layouts");
    }
    if !form.contract.reviewed {
        return format!(
            "`{spelling}` is newer than this ptxgen's rules, so its layouts are not known; see the manual"
        );
    }
    let descriptors = descriptor::pointers(form)
        .iter()
        .map(|it| format!("\nFor {it}"))
        .join("");
    format!(
        "`{spelling}` has no matrix in registers; mma, wgmma, ldmatrix, stmatrix, movmatrix, tcgen05.ld and tcgen05.st do{descriptors}"
    )
}

fn views<'a>(args: &Args, form: &Form, fragments: &'a Fragments) -> Result<Vec<View<'a>>> {
    check_selections(&args.select, form, fragments)?;
    let wanted = args.operand.as_deref().map(operand_name);
    let operands = fragments.operands.iter();
    let operands = operands.filter(|(name, _)| wanted.iter().all(|wanted| wanted == name));
    let mut views = operands
        .map(|(name, fragment)| View::new(name, fragment, args))
        .collect_vec();
    if views.is_empty() {
        let known = fragments.operands.iter().map(|(name, _)| name).join(", ");
        let descriptors = descriptor::pointers(form)
            .iter()
            .map(|it| format!("\nFor {it}"))
            .join("");
        let wanted = printable(&wanted.unwrap_or_default());
        bail!(
            "this form has no operand `{wanted}` with a layout in registers; choose from {known}{descriptors}"
        );
    }
    if let Some(thread) = args.thread {
        let threads = fragments
            .operands
            .iter()
            .map(|(_, it)| it.threads)
            .max()
            .unwrap_or_default();
        ensure!(
            thread < threads,
            "there is no thread {thread}; this form has the threads 0 to {}",
            threads - 1
        );
    }
    if let Some((row, column)) = args.at {
        let sizes = views
            .iter()
            .map(|view| format!("{} is {}", view.operand, view.size()))
            .join(", ");
        views.retain(|view| row < view.fragment.rows && column < view.fragment.columns);
        ensure!(
            !views.is_empty(),
            "there is no element at {row},{column}: {sizes}, and places count from 0"
        );
    }
    Ok(views)
}

fn check_selections(
    selections: &[(String, u32)],
    form: &Form,
    fragments: &Fragments,
) -> Result<()> {
    for (name, value) in selections {
        let mut operands = form.signature.operands.iter();
        let range = operands
            .find(|it| it.name == *name)
            .and_then(|it| it.range.as_ref());
        let selectors = fragments.operands.iter().flat_map(|(_, it)| &it.selectors);
        let known = selectors.map(|it| it.operand.as_str()).collect_vec();
        let Some(range) =
            range.filter(|range| known.contains(&name.as_str()) || range.only().is_some())
        else {
            let known = if known.is_empty() {
                "none".to_owned()
            } else {
                known.join(", ")
            };
            bail!(
                "`{}` is no selector of this form, which has {known}",
                printable(name)
            );
        };
        ensure!(
            range.contains((*value).into()),
            "`{name}` cannot be {value}; it takes {range}"
        );
    }
    Ok(())
}

impl<'a> View<'a> {
    fn new(operand: &'a str, fragment: &'a Fragment, args: &Args) -> Self {
        let value_of = |selector: &str| {
            let given = args.select.iter().rfind(|(name, _)| name == selector);
            given.map_or(0, |&(_, value)| value)
        };
        let cells = fragment.cells(value_of);
        let is_chosen = |cell: &Cell| {
            args.thread.is_none_or(|thread| thread == cell.thread)
                && args.at.is_none_or(|place| place == (cell.row, cell.column))
        };
        let selectors = fragment.selectors.iter().map(|it| it.operand.as_str());
        Self {
            operand,
            fragment,
            selected: selectors.map(|name| (name, value_of(name))).collect(),
            chosen: cells.iter().copied().filter(is_chosen).collect(),
            cells,
        }
    }

    fn size(&self) -> String {
        let Fragment {
            matrices,
            rows,
            columns,
            ..
        } = self.fragment;
        if *matrices > 1 {
            format!("{matrices} matrices of {rows} × {columns}")
        } else {
            format!("{rows} × {columns}")
        }
    }

    /// Such as `e: 16 × 8, with f = 1`.
    fn title(&self) -> String {
        let mut selected = self
            .selected
            .iter()
            .map(|(name, value)| format!(", with {name} = {value}"));
        format!("{}: {}{}", self.operand, self.size(), selected.join(""))
    }

    fn to_json(&self, spelling: &str, fragments: &Fragments) -> Value {
        let fragment = self.fragment;
        let cell = |cell: &Cell| {
            let Cell {
                thread,
                register,
                element,
                matrix,
                row,
                column,
            } = *cell;
            let mut object = json!({ "thread": thread, "register": register, "element": element, "row": row, "column": column });
            if fragment.matrices > 1 {
                object["matrix"] = matrix.into();
            }
            object
        };
        let selected = self
            .selected
            .iter()
            .map(|&(name, value)| (name.to_owned(), value.into()));
        json!({
            "spelling": spelling,
            "operand": self.operand,
            "rows": fragment.rows,
            "columns": fragment.columns,
            "evidence": fragments.evidence(),
            "checks": fragments.checks(),
            "selected": selected.collect::<Map<_, _>>(),
            "layout": fragment,
            "cells": self.chosen.iter().map(cell).collect_vec(),
        })
    }
}

fn write_csv(views: &[View<'_>]) -> Result<()> {
    let columns = [
        "operand", "thread", "register", "element", "row", "column", "matrix",
    ];
    let mut rows = Rows::new(output::Format::Csv, &columns);
    for view in views {
        for cell in &view.chosen {
            let numbers = [
                cell.thread,
                cell.register,
                cell.element,
                cell.row,
                cell.column,
                cell.matrix,
            ];
            rows.push(
                [view.operand.into()]
                    .into_iter()
                    .chain(numbers.map(Value::from))
                    .collect(),
            )?;
        }
    }
    Ok(rows.finish()?)
}
