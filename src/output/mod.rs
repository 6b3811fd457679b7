//! The standard streams, and text for people.

mod rows;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use ptxgen_check::check::Severity;

pub use rows::Rows;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default();

/// The style of the word that names a diagnostic's severity.
pub fn style_of(severity: Severity) -> Style {
    match severity {
        Severity::Error => ERROR,
        Severity::Warning => WARNING.bold(),
        Severity::Note => BOLD,
    }
}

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
    progress(&format!("{0}warning:{0:#} {message}", WARNING.bold()));
}

pub fn note(message: &str) {
    progress(&format!("{BOLD}note:{BOLD:#} {message}"));
}

pub fn error(message: &str) {
    progress(&format!("{ERROR}error:{ERROR:#} {message}"));
}

/// Prints a line to standard error. If that fails, there is nowhere left to say so.
pub fn progress(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Prints a line without styles to standard output.
pub fn print_line(line: &str) -> io::Result<()> {
    let mut out = unstyled();
    writeln!(out, "{line}")?;
    out.flush()
}

/// Prints each value as one line of JSON.
pub fn json_lines(values: impl IntoIterator<Item = impl serde::Serialize>) -> io::Result<()> {
    let mut out = unstyled();
    for value in values {
        serde_json::to_writer(&mut out, &value)?;
        writeln!(out)?;
    }
    out.flush()
}

pub fn status(is_success: bool) -> ExitCode {
    if is_success {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

/// A stream whose reader may leave early, as `head` does. The rest is then dropped, so that the command still ends
/// with its own exit status.
pub struct Pipe<W> {
    stream: W,
    pub is_closed: bool,
}

impl<W> Pipe<W> {
    fn buffered(stream: W) -> BufWriter<Self>
    where
        W: Write,
    {
        BufWriter::with_capacity(
            1 << 16,
            Self {
                stream,
                is_closed: false,
            },
        )
    }

    fn unless_closed<T>(&mut self, result: io::Result<T>, otherwise: T) -> io::Result<T> {
        match result {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.is_closed = true;
                Ok(otherwise)
            }
            result => result,
        }
    }
}

impl<W: Write> Write for Pipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.stream.write(bytes);
        self.unless_closed(written, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = self.stream.flush();
        self.unless_closed(flushed, ())
    }
}

/// Standard output for text with styles, which it drops unless they are wanted.
pub fn stdout() -> BufWriter<Pipe<anstream::Stdout>> {
    Pipe::buffered(anstream::stdout())
}

/// Standard error, for more than a line.
pub fn stderr() -> BufWriter<Pipe<anstream::Stderr>> {
    Pipe::buffered(anstream::stderr())
}

/// Standard output for text without styles, which spares a long answer the search for them.
pub fn unstyled() -> BufWriter<Pipe<io::Stdout>> {
    Pipe::buffered(io::stdout())
}

/// `COLUMNS`, or else the width of the terminal, or of a usual one if the output goes elsewhere.
pub fn width() -> usize {
    let stated = std::env::var("COLUMNS")
        .ok()
        .and_then(|text| text.parse().ok());
    let measured =
        || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    stated.or_else(measured).unwrap_or(100).max(40)
}

/// Writes `start` and `text`, which is broken to fit the terminal at spaces and between the parts of a pattern. Later
/// lines stand under its start, or if that is only an indent, further in.
pub fn write_wrapped(out: &mut impl Write, start: &str, text: &str) -> io::Result<()> {
    let is_indent = start.trim().is_empty();
    let hanging = " ".repeat(if is_indent {
        start.len() + 2
    } else {
        start.len().min(width() - 28)
    });
    let options = textwrap::Options::new(width())
        .initial_indent(start)
        .subsequent_indent(&hanging)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .word_separator(textwrap::WordSeparator::Custom(unbreakable_parts));
    writeln!(out, "{}", textwrap::fill(text, options))
}

fn unbreakable_parts(line: &str) -> Box<dyn Iterator<Item = textwrap::core::Word<'_>> + '_> {
    let parts = line.split_inclusive(' ').flat_map(|word| {
        let is_pattern = word.contains('{');
        word.split_inclusive(move |c| is_pattern && matches!(c, ',' | '}'))
    });
    Box::new(parts.map(textwrap::core::Word::from))
}

/// Pads cells into columns.
pub fn align(rows: &[Vec<String>]) -> Vec<String> {
    let widths = column_widths(rows);
    rows.iter().map(|row| padded_line(row, &widths)).collect()
}

fn column_widths(rows: &[Vec<String>]) -> Vec<usize> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    // A row of one cell runs across the columns.
    let width = |column: usize| {
        rows.iter()
            .filter(|row| row.len() > 1 || columns == 1)
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
    };
    (0..columns).filter_map(width).collect()
}

fn padded_line(row: &[String], widths: &[usize]) -> String {
    let padded = |(cell, width): (&String, &usize)| {
        cell.clone() + &" ".repeat(width.saturating_sub(cell.chars().count()))
    };
    row.iter()
        .zip(widths)
        .map(padded)
        .join("  ")
        .trim_end()
        .to_owned()
}
