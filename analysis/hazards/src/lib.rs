//! Finds the hazards that a kernel's control flow shows, with no launch.
//!
//! ```text
//! text ─program─▶ steps in blocks ─trace, with values─▶ events in a graph with no cycle ─rules─▶ hazards
//! ```
//!
//! A hazard is reported only if two accesses surely meet, and no path between them has the statement that orders them.
//! Whatever cannot be followed counts as right.

mod budget;
mod hazard;
mod program;
mod rules;
mod sites;
mod trace;
mod values;

pub use hazard::{Hazard, HazardKind, Site, SourceLine, write_place};

use itertools::Itertools;
use rayon::prelude::*;

use budget::Budget;
use program::{Outline, Program, Reader};
use sites::Sites;
use trace::Trace;

/// The hazards of a module, in the order of its text. A function with an error of syntax has none.
pub fn find(text: &str) -> Vec<Hazard> {
    if !program::may_be_asynchronous(text) {
        return Vec::new();
    }
    let outline = Outline::read(text);
    let mut reader = Reader::new(&outline);
    // The programs are read in turn, since they share a limit on inlining, and are searched side by side.
    let programs = outline
        .roots()
        .into_iter()
        .filter_map(|root| reader.read(root));
    let search = |(number, program): (usize, Program<'_>)| {
        let budget = Budget::for_size(program.size());
        let trace = Trace::of(&program, &budget);
        let findings = trace
            .map(|it| rules::findings(&it, &budget))
            .unwrap_or_default();
        findings.into_iter().map(move |it| (number, it))
    };
    let mut findings: Vec<_> = programs
        .enumerate()
        .par_bridge()
        .flat_map_iter(search)
        .collect();
    if findings.is_empty() {
        return Vec::new();
    }
    // Several kernels may call the function that has the hazard.
    findings.sort_by_key(|(number, it)| (it.at, it.kind, it.is_tolerated, *number));
    let findings = findings
        .into_iter()
        .map(|(_, it)| it)
        .unique_by(|it| (it.at, it.kind));
    let sites = Sites::new(&outline);
    findings.map(|it| sites.hazard(it)).collect()
}

#[cfg(test)]
mod tests;
