//! Puts forms in the order of their timings.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::{Result, bail};
use itertools::Itertools;
use ptxgen_isa_model::timing::{Figure, Timing};
use ptxgen_isa_model::{Form, Target};

use super::rows::Forms;
use crate::notices::Notices;
use crate::words::{counted, printable};

/// The timing that forms are ranked by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ranking {
    Latency,
    /// Matrix products are ranked by their operations in a cycle, if all the forms are such.
    Throughput,
}

impl Ranking {
    fn figure(self, timing: &Timing) -> Option<Figure> {
        match self {
            Self::Latency => timing.latency,
            Self::Throughput => timing.throughput,
        }
    }

    /// Keeps the forms that have the figure, fastest first.
    pub(super) fn apply(self, answer: &mut Forms, notices: &Notices) -> Result<()> {
        let chip = measured_chip(&answer.forms, answer.target)?;
        let forms = answer.forms.iter();
        let mut ranked: Vec<(&Form, &Timing)> = forms
            .filter_map(|form| Some((form, form.timing_on(chip)?)))
            .filter(|(_, timing)| self.figure(timing).is_some())
            .collect();
        // A larger shape issues less often, and can still do more.
        let are_all_products = ranked.iter().all(|(_, timing)| timing.operations.is_some());
        match self {
            Self::Latency => ranked.sort_by_key(|(_, timing)| timing.latency),
            Self::Throughput if are_all_products => {
                ranked.sort_by_key(|(_, timing)| Reverse(timing.operations))
            }
            Self::Throughput => ranked.sort_by_key(|(_, timing)| Reverse(timing.throughput)),
        }

        let devices = ranked.iter().map(|(_, it)| printable(&it.run.device));
        notices.note(format!(
            "measured for {chip} on {}; left out for lack of that figure: {}",
            devices.unique().join(" and "),
            counted(answer.forms.len() - ranked.len(), "form")
        ));
        answer.forms = ranked.into_iter().map(|(form, _)| form.clone()).collect();
        answer.timed_on = Some(chip);
        Ok(())
    }
}

/// The chip of `target`, or else the only chip that these forms have timings for.
fn measured_chip(forms: &[Form], target: Option<Target>) -> Result<Target> {
    let timings = forms.iter().filter_map(|form| form.timing.as_ref());
    let chips: BTreeSet<Target> = timings.flat_map(|all| all.keys().copied()).collect();
    let known = chips.iter().join(", ");
    let cure = "`ptxgen gpu bundle --timings` measures them on your GPU";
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
