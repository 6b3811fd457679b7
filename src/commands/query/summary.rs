//! The answer to `--needs` and `--not-target`, which starts with what is new in each instruction.

use std::io::{self, Write};

use itertools::Itertools;
use ptxgen::query::{Comparison, Forms};

use super::table;
use crate::gains;
use crate::output::{BOLD, DIM, write_wrapped};

pub fn write(
    out: &mut impl Write,
    answer: &Forms,
    comparison: &Comparison,
    all: bool,
) -> io::Result<()> {
    let Comparison {
        needs,
        target,
        not_targets,
        gains,
    } = comparison;
    let mut conditions = Vec::new();
    conditions.extend(needs.map(|target| format!("need {target}")));
    conditions.extend(target.map(|target| format!("are on {target}")));
    if !not_targets.is_empty() {
        conditions.push(format!("are not on {}", not_targets.iter().join(" or ")));
    }
    let title = format!(
        "{BOLD}Forms of PTX ISA {} that {}{BOLD:#}: {}.",
        answer.manual.version,
        conditions.join(" and "),
        gains::totals(gains)
    );
    write_wrapped(out, "", &title)?;
    writeln!(out)?;
    gains::write(out, gains, &answer.manual, all)?;
    writeln!(out)?;
    if all || gains.len() == 1 || answer.forms.len() <= table::SHORT_ANSWER {
        return table::write(out, answer, all);
    }
    let hint = "Add --opcode NAME for one instruction's forms, or --all for all. --format plain lists each spelling.";
    write_wrapped(out, "", &format!("{DIM}{hint}{DIM:#}"))
}
