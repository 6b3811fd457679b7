//! What each of two targets has that the other lacks.

use std::io::{self, Write};

use anyhow::Result;
use itertools::Itertools;
use ptxgen::database::Database;
use ptxgen::filters::Filters;
use ptxgen::target_names;
use ptxgen_check::diff::{Baseline, Gain};
use ptxgen_isa_model::{Isa, Target};
use serde_json::{Value, json};

use super::Args;
use crate::gains;
use crate::listing::{Listing, title};
use crate::output::{self, BOLD, DIM, TextOrJson, write_wrapped};

pub fn compare(args: &Args, database: &Database) -> Result<()> {
    let manual = database.manual()?;
    let (from, to) = (
        target_names::resolve(&args.from, &manual, &database.notices)?,
        target_names::resolve(&args.to, &manual, &database.notices)?,
    );
    let isa = database.load(&Filters::default())?;
    let (removed, added) = (only_on(from, to, &isa), only_on(to, from, &isa));
    let mut out = output::stdout();
    match args.format {
        TextOrJson::Json => {
            let answer = json!({ "isa": manual.version, "from": from, "to": to, "added": to_json(&added), "removed": to_json(&removed) });
            writeln!(out, "{answer}")?;
        }
        TextOrJson::Text => {
            for (has, lacks, gains) in [(from, to, &removed), (to, from, &added)] {
                let totals = if gains.is_empty() {
                    "nothing".to_owned()
                } else {
                    gains::totals(gains)
                };
                write_wrapped(
                    &mut out,
                    "",
                    &format!("{BOLD}On {has}, and not on {lacks}{BOLD:#}: {totals}."),
                )?;
                gains::write(&mut out, gains, &manual, args.all)?;
                if args.all {
                    write_spellings(&mut out, gains)?;
                }
                writeln!(out)?;
            }
            let hint = format!(
                "This is PTX ISA {}. `ptxgen query --target {from} --not-target {to}` takes filters, and --all lists the spellings.",
                manual.version
            );
            write_wrapped(&mut out, "", &format!("{DIM}{hint}{DIM:#}"))?;
        }
    }
    Ok(out.flush()?)
}

fn only_on(has: Target, lacks: Target, isa: &Isa) -> Vec<Gain<'_>> {
    let baseline = Baseline::of(lacks);
    let forms = isa.forms.iter().chain(&isa.registers);
    let only = forms.filter(|form| form.floors.get(has).is_some() && !baseline.has(form));
    baseline.gains(&only.collect_vec(), isa)
}

fn write_spellings(out: &mut impl Write, gains: &[Gain<'_>]) -> io::Result<()> {
    let mut listing = Listing::new(usize::MAX);
    for gain in gains {
        writeln!(out)?;
        write_wrapped(out, "  ", &title(gain.section))?;
        listing.write(
            out,
            "    ",
            gain.forms.iter().map(|form| form.spelling.as_str()),
        )?;
    }
    Ok(())
}

fn to_json(gains: &[Gain<'_>]) -> Value {
    let of_section = |gain: &Gain<'_>| {
        let forms = gain
            .forms
            .iter()
            .map(|form| json!({ "spelling": form.spelling, "shape": form.signature.shape() }));
        json!({
            "anchor": gain.section.anchor,
            "names": gain.section.names,
            "whole": gain.is_whole,
            "qualifiers": gain.qualifiers,
            "forms": forms.collect_vec(),
        })
    };
    gains.iter().map(of_section).collect()
}
