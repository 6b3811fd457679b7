//! What each of two targets has that the other lacks.

use std::io::{self, Write};

use ptxgen::diff::{Gain, TargetDiff};
use ptxgen::named::NamedForm;

use crate::gains;
use crate::listing::{Listing, title};
use crate::output::{BOLD, DIM, write_wrapped};

pub fn write(out: &mut impl Write, diff: &TargetDiff, all: bool) -> io::Result<()> {
    let (from, to) = (diff.from, diff.to);
    for (has, lacks, gains) in [(from, to, &diff.removed), (to, from, &diff.added)] {
        let totals = if gains.is_empty() {
            "nothing".to_owned()
        } else {
            gains::totals(gains)
        };
        let title = format!("{BOLD}On {has}, and not on {lacks}{BOLD:#}: {totals}.");
        write_wrapped(out, "", &title)?;
        gains::write(out, gains, &diff.manual, all)?;
        if all {
            write_spellings(out, gains)?;
        }
        writeln!(out)?;
    }
    let hint = format!(
        "This is PTX ISA {}. `ptxgen query --target {from} --not-target {to}` takes filters, and --all lists the spellings.",
        diff.isa
    );
    write_wrapped(out, "", &format!("{DIM}{hint}{DIM:#}"))
}

fn write_spellings(out: &mut impl Write, gains: &[Gain]) -> io::Result<()> {
    let mut listing = Listing::new(usize::MAX);
    for gain in gains {
        writeln!(out)?;
        write_wrapped(out, "  ", &title(&gain.section.0))?;
        listing.write(out, "    ", gain.forms.iter().map(NamedForm::spelling))?;
    }
    Ok(())
}
