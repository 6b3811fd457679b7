//! What a target gains over others, as a line for each instruction.

use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::words::{counted, printable, with_commas};
use ptxgen_check::diff::Gain;
use ptxgen_isa_model::{Manual, Section};

use crate::output::{self, write_wrapped};

/// Such as `1,024 forms of 3 instructions`.
pub fn totals(gains: &[Gain<'_>]) -> String {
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
    gains: &[Gain<'_>],
    manual: &Manual,
    is_complete: bool,
) -> io::Result<()> {
    let titles = gains
        .iter()
        .map(|gain| short_title(gain.section, manual))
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
    let kind = section.category.split('-').next().filter(|_| is_shared);
    let others = if section.names.len() > 1 { " etc." } else { "" };
    printable(&format!(
        "{name}{others}{}",
        kind.map(|kind| format!(" ({kind})")).unwrap_or_default()
    ))
}

fn novelty(gain: &Gain<'_>, room: usize) -> String {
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
    let family = |first: &&str| {
        let members = gain
            .qualifiers
            .iter()
            .filter(|other| head(other) == head(first));
        common_start(&members.copied().collect_vec())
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
