//! Directives, instructions and searches in everyday words, for people.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::show::{Directive, Instruction, Topic, WordSearch};
use ptxgen::words::{counted, printable};
use ptxgen_isa_model::{Manual, describe};

use super::fields::{cuda_field, field, grid};
use crate::gains::short_title;
use crate::listing::heading;
use crate::output::{BOLD, DIM, align, write_wrapped};

/// How many sets of floors an instruction's overview lists.
const MOST_FLOORS: usize = 6;

pub fn write(out: &mut impl Write, topic: &Topic, manual: &Manual) -> io::Result<()> {
    match topic {
        Topic::Directive(directive) => write_directive(out, directive, manual),
        Topic::Words(search) => write_search(out, search, manual),
        Topic::Instructions(instructions) => {
            for (number, instruction) in instructions.iter().enumerate() {
                if number > 0 {
                    writeln!(out)?;
                }
                write_instruction(out, instruction, manual)?;
            }
            Ok(())
        }
    }
}

fn write_directive(out: &mut impl Write, directive: &Directive, manual: &Manual) -> io::Result<()> {
    match &directive.section {
        Some(section) => heading(out, section)?,
        None => writeln!(out, "{BOLD}{}{BOLD:#} (declarations)", directive.name)?,
    }
    if let Some(usage) = directive.usage {
        field(out, "Syntax", [usage.syntax.clone()])?;
        field(out, "Place", [usage.place.in_words().to_owned()])?;
        field(out, "Use", [usage.about.clone()])?;
        field(out, "Example", usage.example.lines().map(str::to_owned))?;
    }
    if let Some(floors) = &directive.documented_floors {
        field(out, "Manual says", [describe::floors(floors, manual)])?;
        cuda_field(out, floors, manual)?;
    }
    field(out, "Link", [directive.link.clone()])
}

fn write_search(out: &mut impl Write, search: &WordSearch, manual: &Manual) -> io::Result<()> {
    for meaning in &search.meanings {
        let mut starts = meaning.means.iter().map(|it| it.trim_end_matches('.'));
        let (word, starts) = (printable(&meaning.word), starts.join(", "));
        write_wrapped(
            out,
            "",
            &format!("{BOLD}{word}{BOLD:#} is written {starts}"),
        )?;
    }
    if search.found.is_empty() {
        let version = manual.version;
        return writeln!(out, "No form of PTX ISA {version} has all of these words.");
    }
    let rows = search.found.iter().map(|found| {
        vec![
            short_title(&found.section.0, manual),
            counted(found.count, "form"),
            printable(found.example.spelling()),
        ]
    });
    for line in align(&rows.collect_vec()) {
        writeln!(out, "  {line}")?;
    }
    writeln!(
        out,
        "{DIM}Each line ends with one of its spellings, which `ptxgen show` explains.{DIM:#}"
    )
}

fn write_instruction(
    out: &mut impl Write,
    instruction: &Instruction,
    manual: &Manual,
) -> io::Result<()> {
    let section = &instruction.section.0;
    heading(out, section)?;
    let documented = section.rules.iter().filter(|rule| rule.is_documented());
    field(out, "Syntax", grid(&documented.collect_vec()))?;
    field(out, "Caution", cautions(instruction))?;
    if let Some(example) = &instruction.example {
        field(out, "Floors", floors(instruction, manual))?;
        field(out, "Disposition", [tally(&instruction.dispositions)])?;
        field(out, "Evidence", [tally(&instruction.evidence)])?;
        let lines = [Some(example.0.syntax()), instruction.rust_call()];
        field(out, "Example", lines.into_iter().flatten())?;
    } else {
        let floors = describe::floors(&instruction.documented_floors, manual);
        field(out, "Manual says", [floors])?;
    }
    field(out, "Link", [instruction.link.clone()])
}

fn cautions(instruction: &Instruction) -> Vec<String> {
    let groups = instruction.by_caveat.iter();
    let lines = groups.map(|(caveat, spellings)| match spellings.len() - 1 {
        0 => format!("{} {caveat}.", spellings[0]),
        others => format!(
            "{}, like {}, {caveat}.",
            spellings[0],
            counted(others, "other form")
        ),
    });
    lines.collect()
}

fn floors(instruction: &Instruction, manual: &Manual) -> Vec<String> {
    let mut lines = Vec::new();
    for (floors, spellings) in instruction.by_floors.iter().take(MOST_FLOORS) {
        let texts = spellings.iter().map(|spelling| spelling.as_str());
        let example = texts.min_by_key(|text| text.len()).unwrap_or_default();
        let floors = describe::floors(floors, manual);
        lines.push(match spellings.len() {
            1 => format!("{example}: {floors}"),
            count => format!("{} such as {example}: {floors}", counted(count, "form")),
        });
    }
    let unlisted = instruction.by_floors.iter().skip(MOST_FLOORS);
    let rest = unlisted.map(|(_, spellings)| spellings.len()).sum();
    if rest > 0 {
        lines.push(format!(
            "and {}, which `ptxgen query` lists",
            counted(rest, "other form")
        ));
    }
    lines
}

fn tally(counts: &BTreeMap<impl Display, usize>) -> String {
    let mut counts = counts.iter().map(|(word, count)| format!("{count} {word}"));
    counts.join(", ")
}
