//! The forms in the order of their timings.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Result, bail};
use itertools::Itertools;
use ptxgen::words::{counted, printable};
use ptxgen_isa_model::timing::{Figure, Timing};
use ptxgen_isa_model::{Form, Isa, Target};
use serde_json::json;

use super::rows;
use crate::output::{self, Format, Rows, note};

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Key {
    /// The cycles from one statement to the next that depends on it
    Latency,
    /// Warp-level statements in a cycle, on one SM
    Throughput,
}

impl Key {
    fn of(self, timing: &Timing) -> Option<Figure> {
        match self {
            Self::Latency => timing.latency,
            Self::Throughput => timing.throughput,
        }
    }
}

pub fn print(isa: &Isa, target: Option<Target>, key: Key, format: Format) -> Result<()> {
    let chip = measured_chip(isa, target)?;
    let timed = isa
        .forms
        .iter()
        .filter_map(|form| Some((form, form.timing_on(chip)?)));
    let mut ranked: Vec<(&Form, &Timing)> = timed
        .filter(|(_, timing)| key.of(timing).is_some())
        .collect();
    // A larger shape issues less often, and can still do more.
    let are_all_products = ranked.iter().all(|(_, timing)| timing.operations.is_some());
    match key {
        Key::Latency => ranked.sort_by_key(|(_, timing)| timing.latency),
        Key::Throughput if are_all_products => {
            ranked.sort_by_key(|(_, timing)| Reverse(timing.operations))
        }
        Key::Throughput => ranked.sort_by_key(|(_, timing)| Reverse(timing.throughput)),
    }

    match format {
        Format::Table => write_table(&ranked)?,
        Format::Plain => {
            let mut out = output::unstyled();
            for spelling in ranked
                .iter()
                .map(|(form, _)| form.spelling.as_str())
                .unique()
            {
                writeln!(out, "{}", printable(spelling))?;
            }
            out.flush()?;
        }
        format => rows::print(
            ranked.iter().map(|&(form, _)| form),
            isa,
            target,
            Some(chip),
            format,
        )?,
    }
    let devices = ranked
        .iter()
        .map(|(_, timing)| printable(&timing.run.device))
        .unique()
        .join(" and ");
    let untimed = counted(isa.forms.len() - ranked.len(), "form");
    note(&format!(
        "measured for {chip} on {devices}; left out for lack of that figure: {untimed}"
    ));
    Ok(())
}

/// That of `target`, or else the only one that these forms have timings for.
fn measured_chip(isa: &Isa, target: Option<Target>) -> Result<Target> {
    let timings = isa.forms.iter().filter_map(|form| form.timing.as_ref());
    let chips: BTreeSet<Target> = timings.flat_map(|all| all.keys().copied()).collect();
    let (known, cure) = (
        chips.iter().join(", "),
        "`ptxgen gpu bundle --timings` measures them on your GPU",
    );
    match (target.map(Target::chip), chips.first()) {
        (_, None) => bail!("none of these forms has a timing; {cure}"),
        (Some(chip), _) if chips.contains(&chip) => Ok(chip),
        (Some(chip), _) => {
            bail!("these forms have no timings for {chip}, only for {known}; {cure}")
        }
        (None, Some(&only)) if chips.len() == 1 => Ok(only),
        (None, _) => bail!("these forms have timings for {known}; choose one with --target"),
    }
}

fn write_table(ranked: &[(&Form, &Timing)]) -> Result<()> {
    let mut rows = Rows::new(
        Format::Table,
        &["latency", "throughput", "operations", "memory", "form"],
    );
    for (form, timing) in ranked {
        let figures = [timing.latency, timing.throughput, timing.operations];
        let mut row = figures
            .map(|figure| json!(figure.map(|it| it.to_string())))
            .to_vec();
        row.extend([json!(timing.memory), json!(form.syntax())]);
        rows.push(row)?;
    }
    Ok(rows.finish()?)
}
