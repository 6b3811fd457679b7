//! A page of tables, in each format.

use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::words::printable;
use ptxgen_codegen::templates::escape;
use serde::Serialize;
use serde_json::Value;

use crate::output::{self, BOLD, Rows, align};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    #[value(alias = "md")]
    Markdown,
    /// reStructuredText
    #[value(alias = "restructuredtext")]
    Rst,
    /// The main table alone
    Csv,
    Json,
}

pub struct Table {
    pub title: String,
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(
        title: &str,
        columns: &'static [&'static str],
        rows: impl Iterator<Item = Vec<String>>,
    ) -> Self {
        Self {
            title: title.to_owned(),
            columns,
            rows: rows.collect(),
        }
    }
}

pub struct Page {
    pub title: String,
    pub summary: String,
    pub before: Vec<Table>,
    /// The main table's first column names a group. People get a table for each group.
    pub main: Table,
    pub after: Vec<Table>,
}

/// How a format writes a heading, plain text and a table.
type Markup = (
    fn(&str, bool) -> String,
    fn(&str) -> String,
    fn(&Table) -> String,
);

impl Page {
    /// Prints the page, or as JSON the result that the page shows.
    pub fn print(self, format: Format, result: &impl Serialize) -> io::Result<()> {
        let Self {
            title,
            summary,
            before,
            main,
            after,
        } = self;
        let (heading, text, table): Markup = match format {
            Format::Json => return output::print_line(&serde_json::to_string(result)?),
            Format::Csv => {
                let mut rows = Rows::new(output::Format::Csv, main.columns);
                for row in main.rows {
                    rows.push(row.into_iter().map(Value::from).collect())?;
                }
                return rows.finish();
            }
            Format::Table => (
                |title, _| format!("{BOLD}{}{BOLD:#}", printable(title)),
                printable,
                plain_table,
            ),
            Format::Markdown => (markdown_heading, escape::markdown, markdown_table),
            Format::Rst => (rst_heading, rst, rst_table),
        };
        let groups = main.rows.chunk_by(|a, b| a[0] == b[0]).map(|rows| Table {
            title: rows[0][0].clone(),
            columns: &main.columns[1..],
            rows: rows.iter().map(|row| row[1..].to_vec()).collect(),
        });
        let mut out = output::stdout();
        writeln!(out, "{}\n\n{}", heading(&title, true), text(&summary))?;
        for part in before
            .into_iter()
            .chain(groups)
            .chain(after)
            .filter(|part| !part.rows.is_empty())
        {
            let gap = if format == Format::Table { "" } else { "\n" };
            writeln!(
                out,
                "\n{}\n{gap}{}",
                heading(&part.title, false),
                table(&part)
            )?;
        }
        out.flush()
    }
}

/// Returns the heading and the rows, each cell through `text`.
fn cells(table: &Table, text: fn(&str) -> String) -> Vec<Vec<String>> {
    let heading = table.columns.iter().map(|name| text(name)).collect();
    std::iter::once(heading)
        .chain(
            table
                .rows
                .iter()
                .map(|row| row.iter().map(|cell| text(cell)).collect()),
        )
        .collect()
}

fn plain_table(table: &Table) -> String {
    align(&cells(table, printable))
        .iter()
        .map(|line| format!("  {line}"))
        .join("\n")
}

fn markdown_heading(title: &str, is_first: bool) -> String {
    format!(
        "{} {}",
        if is_first { "#" } else { "##" },
        escape::markdown(title)
    )
}

fn markdown_table(table: &Table) -> String {
    let mut lines = cells(table, escape::markdown)
        .iter()
        .map(|row| format!("| {} |", row.join(" | ")))
        .collect_vec();
    lines.insert(1, format!("|{}", "---|".repeat(table.columns.len())));
    lines.join("\n")
}

/// Escapes text, so that it starts no markup, list or directive.
fn rst(text: &str) -> String {
    let line = printable(&text.split_whitespace().join(" "));
    let is_special =
        |at: usize, c: char| "\\*`_|".contains(c) || (at == 0 && c.is_ascii_punctuation());
    let mut escaped = String::new();
    for (at, c) in line.char_indices() {
        if is_special(at, c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
        .strip_suffix("::")
        .map_or(escaped.clone(), |start| format!("{start}:\\:"))
}

fn rst_heading(title: &str, is_first: bool) -> String {
    let title = rst(title);
    format!(
        "{title}\n{}",
        if is_first { "=" } else { "-" }.repeat(title.len().max(4))
    )
}

fn rst_table(table: &Table) -> String {
    let cell = |(at, cell): (usize, &String)| {
        format!("   {} - {cell}", if at == 0 { '*' } else { ' ' })
            .trim_end()
            .to_owned()
    };
    let rows = cells(table, rst)
        .iter()
        .flat_map(|row| row.iter().enumerate().map(cell))
        .join("\n");
    format!(".. list-table::\n   :header-rows: 1\n\n{rows}")
}
