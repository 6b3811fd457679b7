//! What a target gains over others, as a line for each instruction.

use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::diff::Gain;
use ptxgen::words::{counted, printable, with_commas};
use ptxgen_isa_model::{Manual, Section};

use crate::output::{self, write_wrapped};

/// The totals in words, such as `1,024 forms of 3 instructions`.
pub fn totals(gains: &[Gain]) -> String {
    let forms = gains.iter().map(|gain| gain.forms.len()).sum();
    format!(
        "{} of {}",
        counted(forms, "form"),
        counted(gains.len(), "instruction")
    )
}

/// Unless `is_complete`, a list that does not fit its line has `.collector::b::*` for several such qualifiers.
pub fn write(
    out: &mut impl Write,
    gains: &[Gain],
    manual: &Manual,
    is_complete: bool,
) -> io::Result<()> {
    let titles = gains
        .iter()
        .map(|gain| short_title(&gain.section.0, manual))
        .collect_vec();
    let Some(longest) = titles.iter().map(String::len).max() else {
        return Ok(());
    };
    let width = longest.max("instruction".len());
    let start = |title: &str, count: &str| format!("  {title:width$}  {count:>6}  ");
    write_wrapped(out, &start("instruction", "forms"), "what is new")?;
    for (title, gain) in titles.iter().zip(gains) {
        let start = start(title, &with_commas(gain.forms.len()));
        let room = if is_complete {
            usize::MAX
        } else {
            output::width().saturating_sub(start.len())
        };
        write_wrapped(out, &start, &printable(&novelty(gain, room)))?;
    }
    Ok(())
}

/// A section's first name, and where several have that name a word of its category: `add (mixed)`.
pub fn short_title(section: &Section, manual: &Manual) -> String {
    let name = section.names.first().unwrap_or(&section.anchor);
    let is_shared = manual
        .sections
        .iter()
        .filter(|other| other.names.first() == Some(name))
        .count()
        > 1;
    let mut title = printable(name);
    if section.names.len() > 1 {
        title += " etc.";
    }
    if is_shared && let Some(word) = section.category.split('-').next() {
        title += &format!(" ({})", printable(word));
    }
    title
}

fn novelty(gain: &Gain, room: usize) -> String {
    if gain.is_whole {
        return "the whole instruction".to_owned();
    }
    if gain.qualifiers.is_empty() {
        return "only combinations".to_owned();
    }
    let complete = gain.qualifiers.join(" ");
    if complete.len() <= room {
        return complete;
    }
    let head = |qualifier: &str| qualifier.split("::").next().map(str::to_owned);
    let family = |first: &String| {
        let members = gain
            .qualifiers
            .iter()
            .filter(|other| head(other) == head(first));
        common_start(&members.map(String::as_str).collect_vec())
    };
    gain.qualifiers
        .iter()
        .unique_by(|it| head(it))
        .map(family)
        .join(" ")
}

/// The one qualifier itself, or the parts that all of them start with and a star.
fn common_start(qualifiers: &[&str]) -> String {
    let is_common = |&(place, part): &(usize, &str)| {
        qualifiers
            .iter()
            .all(|other| other.split("::").nth(place) == Some(part))
    };
    let parts = qualifiers[0].split("::").enumerate().take_while(is_common);
    let start = parts.map(|(_, part)| part).join("::");
    if qualifiers.len() == 1 {
        start
    } else {
        start + "::*"
    }
}
