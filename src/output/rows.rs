//! Rows as a table, plain lines, JSON or CSV.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use itertools::Itertools;
use ptxgen::words::printable;
use serde::Serialize;
use serde_json::Value;

use super::{BOLD, Format, Pipe, column_widths, padded_line, stdout, unstyled};

/// A table takes the widths of its columns from this much of its start. Later rows are printed as they come.
const MEASURED_BYTES: usize = 1 << 20;

/// Prints rows to standard output.
pub struct Rows {
    format: Format,
    columns: Vec<String>,
    out: BufWriter<Pipe<io::Stdout>>,
    count: usize,
    /// The rows of a table that wait for its widths.
    held: Vec<Vec<String>>,
    held_bytes: usize,
    widths: Option<Vec<usize>>,
}

impl Rows {
    pub fn new(format: Format, columns: &[&str]) -> Self {
        Self {
            format,
            columns: columns.iter().map(ToString::to_string).collect(),
            out: unstyled(),
            count: 0,
            held: Vec::new(),
            held_bytes: 0,
            widths: None,
        }
    }

    /// Whether the reader has left.
    pub fn is_closed(&self) -> bool {
        self.out.get_ref().is_closed
    }

    pub fn push(&mut self, row: Vec<Value>) -> io::Result<()> {
        self.begin()?;
        self.count += 1;
        let mut texts = row.iter().map(|value| printable(&text(value)));
        match self.format {
            Format::Table => self.push_to_table(texts.collect()),
            Format::Plain => writeln!(self.out, "{}", texts.join("\t")),
            Format::Csv => writeln!(self.out, "{}", csv_line(&row)?),
            Format::Json => {
                let field =
                    |(name, value): (&String, &Value)| format!("{}:{value}", Value::from(&**name));
                let fields = self.columns.iter().zip(&row).map(field).join(",");
                let separator = if self.count > 1 { "," } else { "" };
                write!(self.out, "{separator}\n{{{fields}}}")
            }
        }
    }

    /// Prints a struct whose fields are the columns.
    pub fn push_record(&mut self, record: &impl Serialize) -> io::Result<()> {
        if self.format == Format::Json {
            self.begin()?;
            self.count += 1;
            writeln!(self.out, "{}", if self.count > 1 { "," } else { "" })?;
            return Ok(serde_json::to_writer(&mut self.out, record)?);
        }
        let mut fields = serde_json::to_value(record)?;
        let row = self.columns.iter().map(|column| fields[column].take());
        self.push(row.collect())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.begin()?;
        match self.format {
            Format::Table if self.widths.is_none() => self.start_table()?,
            Format::Json => writeln!(self.out, "{}]", if self.count > 0 { "\n" } else { "" })?,
            _ => {}
        }
        self.out.flush()
    }

    fn push_to_table(&mut self, cells: Vec<String>) -> io::Result<()> {
        if let Some(widths) = &self.widths {
            return writeln!(self.out, "{}", padded_line(&cells, widths));
        }
        self.held_bytes += cells.iter().map(|cell| cell.len() + 2).sum::<usize>();
        self.held.push(cells);
        if self.held_bytes > MEASURED_BYTES {
            self.start_table()
        } else {
            Ok(())
        }
    }

    fn start_table(&mut self) -> io::Result<()> {
        let mut table = std::mem::take(&mut self.held);
        table.insert(0, self.columns.iter().map(|name| printable(name)).collect());
        let widths = self.widths.insert(column_widths(&table));
        let mut styled = stdout();
        writeln!(styled, "{BOLD}{}{BOLD:#}", padded_line(&table[0], widths))?;
        styled.flush()?;
        table[1..]
            .iter()
            .try_for_each(|cells| writeln!(self.out, "{}", padded_line(cells, widths)))
    }

    /// Writes what comes before the first row. It waits until then, so that a query that fails
    /// prints nothing.
    fn begin(&mut self) -> io::Result<()> {
        match self.format {
            Format::Json if self.count == 0 => write!(self.out, "["),
            Format::Csv if self.count == 0 => {
                let names = self.columns.iter().map(|name| Value::from(&**name));
                writeln!(self.out, "{}", csv_line(&names.collect_vec())?)
            }
            _ => Ok(()),
        }
    }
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
