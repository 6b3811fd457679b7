//! Rows as a table, plain lines, JSON or CSV.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use serde_json::Value;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default();

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Table,
    /// A line for each row, with no heading
    Plain,
    /// An array with an object for each row
    Json,
    /// With a heading
    Csv,
}

/// The formats of an answer that is not rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum TextOrJson {
    /// For people
    #[default]
    #[value(alias = "table", alias = "plain")]
    Text,
    Json,
}

pub fn warn(message: &str) {
    anstream::eprintln!("{0}warning:{0:#} {message}", WARNING.bold());
}

pub fn note(message: &str) {
    anstream::eprintln!("{BOLD}note:{BOLD:#} {message}");
}

pub fn error(message: &str) {
    anstream::eprintln!("{ERROR}error:{ERROR:#} {message}");
}

/// Standard output for text with styles, which it drops unless they are wanted.
pub fn stdout() -> impl Write {
    BufWriter::with_capacity(1 << 16, anstream::stdout())
}

/// The width of the terminal, or of a usual one if the output goes elsewhere.
pub fn width() -> usize {
    terminal_size::terminal_size_of(io::stdout()).map_or(120, |(width, _)| width.0.into())
}

/// Standard output for text without styles, which spares a long answer the search for them.
pub fn unstyled() -> BufWriter<io::Stdout> {
    BufWriter::with_capacity(1 << 16, io::stdout())
}

/// Prints rows to standard output: a table when it is finished, and the other formats as they come.
pub struct Rows {
    format: Format,
    columns: Vec<String>,
    out: BufWriter<io::Stdout>,
    count: usize,
    table: Vec<Vec<String>>,
}

impl Rows {
    pub fn new(format: Format, columns: &[&str]) -> Self {
        let columns = columns.iter().map(ToString::to_string).collect();
        Self {
            format,
            columns,
            out: unstyled(),
            count: 0,
            table: Vec::new(),
        }
    }

    pub fn push(&mut self, row: Vec<Value>) -> io::Result<()> {
        self.begin()?;
        self.count += 1;
        let mut texts = row.iter().map(|value| printable(&text(value)));
        match self.format {
            Format::Table => self.table.push(texts.collect()),
            Format::Plain => writeln!(self.out, "{}", texts.join("\t"))?,
            Format::Csv => writeln!(self.out, "{}", csv_line(&row)?)?,
            Format::Json => {
                let mut fields = self
                    .columns
                    .iter()
                    .zip(&row)
                    .map(|(name, value)| format!("{}:{value}", Value::from(&**name)));
                write!(
                    self.out,
                    "{}\n{{{}}}",
                    if self.count > 1 { "," } else { "" },
                    fields.join(",")
                )?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.begin()?;
        match self.format {
            Format::Table => {
                self.table
                    .insert(0, self.columns.iter().map(|name| printable(name)).collect());
                let mut out = stdout();
                for (index, line) in align(&self.table).iter().enumerate() {
                    let style = if index == 0 { BOLD } else { Style::new() };
                    writeln!(out, "{style}{line}{style:#}")?;
                }
                out.flush()?;
            }
            Format::Json => writeln!(self.out, "{}]", if self.count > 0 { "\n" } else { "" })?,
            Format::Plain | Format::Csv => {}
        }
        self.out.flush()
    }

    /// Writes what comes before the first row. It waits until then, so that a query that fails
    /// prints nothing.
    fn begin(&mut self) -> io::Result<()> {
        match self.format {
            Format::Json if self.count == 0 => write!(self.out, "["),
            Format::Csv if self.count == 0 => {
                writeln!(
                    self.out,
                    "{}",
                    csv_line(
                        &self
                            .columns
                            .iter()
                            .map(|name| Value::from(&**name))
                            .collect_vec()
                    )?
                )
            }
            _ => Ok(()),
        }
    }
}

/// Pads cells into columns.
pub fn align(rows: &[Vec<String>]) -> Vec<String> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    // A row of one cell runs across the columns.
    let width = |column: usize| {
        rows.iter()
            .filter(|row| row.len() > 1 || columns == 1)
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
    };
    let widths = (0..columns).filter_map(width).collect_vec();
    let line = |row: &Vec<String>| {
        let padded = |(cell, width): (&String, &usize)| {
            cell.clone() + &" ".repeat(width.saturating_sub(cell.chars().count()))
        };
        row.iter()
            .zip(&widths)
            .map(padded)
            .join("  ")
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect()
}

/// A count with its noun: `1 form`, `1,024 forms`.
pub fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .join(",");
    format!("{groups} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Text with its control characters escaped, so that it keeps to its line and cannot steer a
/// terminal.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            printable.extend(character.escape_default())
        } else {
            printable.push(character)
        }
    }
    printable
}

/// A list is its items with spaces between.
fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(text).join(" ").into(),
        other => other.to_string().into(),
    }
}

/// Text that a spreadsheet would run as a formula gets an apostrophe before it.
fn csv_line(row: &[Value]) -> io::Result<String> {
    let cell = |value| match text(value) {
        text if !Value::is_number(value) && text.starts_with(['=', '+', '-', '@', '\t', '\r']) => {
            format!("'{text}")
        }
        text => text.into_owned(),
    };
    let mut writer = csv::WriterBuilder::new()
        .buffer_capacity(256)
        .from_writer(Vec::new());
    writer.write_record(row.iter().map(cell))?;
    let line = writer.into_inner().map_err(|error| error.into_error())?;
    Ok(String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(&line)).into_owned())
}
