//! The result of `run`, for people. Standard output has only what the kernel printed and computed, and its profile.

use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::eval::Lane;
use ptxgen::run::{BufferResult, RunResult, Value};
use ptxgen::words::{counted, printable, with_commas};

use super::diagnostics::write_diagnostics;
use super::profile;
use crate::output;

pub fn print(result: &RunResult) -> io::Result<()> {
    let mut out = output::unstyled();
    write_kernels_text(&mut out, &result.output)?;
    let is_shown = |it: &&BufferResult| it.file.is_none() && (it.changed > 0 || it.is_variable);
    let shown = result.buffers.iter().filter(is_shown).collect_vec();
    if result.has_finished() && (!shown.is_empty() || result.profile.is_some()) {
        if !result.output.is_empty() && !result.output.ends_with('\n') {
            writeln!(out)?;
        }
        for buffer in &shown {
            write_buffer(&mut out, buffer)?;
        }
        if let Some(profile) = &result.profile {
            profile::write(&mut out, profile)?;
        }
    }
    out.flush()?;

    let (mut errors, found) = (output::stderr(), &result.diagnostics);
    write_diagnostics(&mut errors, found, &result.file, "--format json lists")?;
    let written = result.buffers.iter().filter_map(|it| it.file.as_ref());
    let written = written
        .map(|it| printable(&it.to_string_lossy()))
        .join(", ");
    if !written.is_empty() {
        output::progress(&format!("Wrote {written}"));
    } else if result.has_finished() && shown.is_empty() && result.output.is_empty() {
        output::progress("No buffer changed.");
    }
    Ok(())
}

/// Escapes the control characters that could steer a terminal, and keeps line ends and tabs.
pub fn write_kernels_text(out: &mut impl Write, text: &str) -> io::Result<()> {
    for part in text.split_inclusive(['\n', '\t']) {
        let words = part.strip_suffix("\r\n");
        let words = words.or(part.strip_suffix(['\n', '\t'])).unwrap_or(part);
        write!(out, "{}{}", printable(words), &part[words.len()..])?;
    }
    Ok(())
}

fn write_buffer(out: &mut impl Write, buffer: &BufferResult) -> io::Result<()> {
    let (array, values) = (&buffer.array, buffer.values());
    let heading = format!(
        "{}: {}[{}], {} of {} changed",
        buffer.name,
        array.dtype,
        array.shape.iter().join(", "),
        with_commas(buffer.changed),
        counted(buffer.count(), "element"),
    );
    writeln!(out, "{}", printable(&heading))?;
    let shortest = |value: &Value| match value {
        // An f32 holds every narrower float, and needs fewer digits than an f64.
        &Value::Number(Lane::Float(float)) if array.dtype.item_bytes() <= 4 && !float.is_nan() => {
            format!("{:?}", float as f32)
        }
        _ => value.to_string(),
    };
    let first = buffer.first_changed.unwrap_or(0);
    let mut line = values.iter().map(shortest).join(" ");
    if first + values.len() < buffer.count() {
        line += " …";
    }
    output::write_wrapped(out, &format!("  [{first}] "), &line)
}
