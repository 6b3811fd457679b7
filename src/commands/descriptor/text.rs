//! Descriptors, for people.

use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::descriptor::Descriptor;
use ptxgen::words::counted;
use ptxgen_isa_model::descriptor::{
    Choice, Described, Distance, Field, Major, Offset, Reading, Tile,
};

use crate::output::{BOLD, ERROR, align};

pub fn kinds(out: &mut impl Write, kinds: &[Described<'_>]) -> io::Result<()> {
    let row = |Described { kind, .. }: &Described<'_>| {
        vec![
            kind.name.clone(),
            format!("{} bits", kind.bits),
            kind.about.clone(),
        ]
    };
    writeln!(
        out,
        "{}",
        align(&kinds.iter().map(row).collect_vec()).join("\n")
    )
}

pub fn fields(out: &mut impl Write, described: &Described<'_>) -> io::Result<()> {
    let Described { kind, fields } = described;
    writeln!(out, "{BOLD}{}{BOLD:#}: {}", kind.name, kind.about)?;
    let mut rows = Vec::new();
    for field in fields {
        rows.push(vec![bits(field), field.name.clone(), field.about.clone()]);
        let describe = |choice: &Choice| {
            let needs = choice
                .with_in_words()
                .map(|fields| format!("with {fields}"));
            let limits = needs
                .into_iter()
                .chain(choice.targets_in_words())
                .join(", ");
            let value = choice.value.in_words();
            if limits.is_empty() {
                value
            } else {
                format!("{value} ({limits})")
            }
        };
        let required = if field.required {
            "; it has no default"
        } else {
            ""
        };
        let values = field.values.iter().map(describe).join(", ");
        rows.push(vec![
            String::new(),
            String::new(),
            format!("  {values}{required}"),
        ]);
    }
    write_indented(out, &rows)?;
    writeln!(out, "Any other bit is reserved, and must be 0.")
}

pub fn answer(out: &mut impl Write, answer: &Descriptor) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}", answer.hexadecimal())?;
    let row = |Reading { field, code, value }: &Reading| {
        let text = value.as_ref().map_or("?", |(text, _)| text);
        let targets = value
            .as_ref()
            .and_then(|(_, choice)| choice.targets_in_words());
        vec![
            bits(field),
            field.name.clone(),
            text.to_owned(),
            format!("{code:#x}"),
            targets.unwrap_or_default(),
        ]
    };
    let mut rows = vec![
        ["bits", "field", "value", "code"]
            .map(str::to_owned)
            .to_vec(),
    ];
    rows.extend(answer.decoded.readings.iter().map(row));
    write_indented(out, &rows)?;
    if let Some(tile) = &answer.tile {
        write_tile(out, tile)?;
    }
    for problem in &answer.decoded.problems {
        writeln!(out, "{ERROR}invalid:{ERROR:#} {problem}")?;
    }
    Ok(())
}

fn write_tile(out: &mut impl Write, tile: &Tile) -> io::Result<()> {
    let Tile {
        mn,
        k,
        step,
        swizzle,
        ..
    } = *tile;
    let (along, down, length, rows) = match tile.major {
        Major::K => ("K", "M or N", k, mn),
        Major::Mn => ("M or N", "K", mn, k),
    };
    let across = swizzle.width * 8 / tile.bits;
    let strips = counted(length.div_ceil(across) as usize, "strip");
    writeln!(
        out,
        "\nThe tile has mn={mn} and k={k}, and starts at a multiple of {} bytes.",
        tile.alignment()
    )?;
    writeln!(
        out,
        "It is stored as {strips}, one after another. Each has {rows} rows of {} bytes ({across} elements along {along}), like one box of a tensor copy.",
        swizzle.width
    )?;
    let describe = |offset: Offset| match (offset.bytes, offset.to) {
        (None, _) => "ignored".to_owned(),
        (Some(bytes), Distance::Strip) => {
            format!("{bytes} bytes, to the next {across} elements along {along}")
        }
        (Some(bytes), Distance::Atom) => {
            format!("{bytes} bytes, to the next {} along {down}", swizzle.rows)
        }
    };
    let starts = format!(
        "add {} bytes, for each {step} of K in turn",
        tile.steps().iter().join(", ")
    );
    let leading = if tile.has_split_steps {
        format!(
            "the next strip's address: the tile's plus {} bytes, for each {step} of K in turn",
            tile.next_strips().iter().join(", ")
        )
    } else {
        describe(tile.leading())
    };
    let rows = [
        ("leading", leading),
        ("stride", describe(tile.stride())),
        ("start", starts),
    ];
    write_indented(out, &rows.map(|(name, text)| vec![name.to_owned(), text]))
}

/// The field's bit positions, from its lowest bit.
fn bits(field: &Field) -> String {
    field.bits.to_string().replace("..=", "-")
}

fn write_indented(out: &mut impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    align(rows)
        .iter()
        .try_for_each(|line| writeln!(out, "  {line}"))
}
