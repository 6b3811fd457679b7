//! The candidates that the documented lines of a manual give.

use std::sync::atomic::AtomicUsize;

use itertools::Itertools;
use ptxgen_isa_model::{Manual, Problem, RuleId, Section};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::section::{SectionExpander, Shaped};
use super::wanted::Wanted;
use crate::curated::Curated;

/// The wanted candidates of the sections that pass `is_included`, once for every line that gives each.
pub(super) fn of(
    manual: &Manual,
    curated: &Curated,
    wanted: &Wanted<'_>,
    is_included: impl Fn(&Section) -> bool + Sync,
) -> (Vec<Shaped>, Vec<Problem>) {
    let total = AtomicUsize::new(0);
    let of_section = |(place, section): (usize, &Section)| {
        let lines = section.rules.iter().enumerate();
        let documented = lines.filter(|(_, rule)| rule.is_documented());
        let narrowed = documented.filter_map(|(index, rule)| Some((index, wanted.narrow(rule)?)));
        let narrowed = narrowed.collect_vec();
        if narrowed.is_empty() {
            return (Vec::new(), Vec::new());
        }
        let curation = curated.of(&section.anchor, manual.version);
        let mut expander = SectionExpander::new(manual, section, &curation, &curated.vocabulary);
        for (index, rule) in &narrowed {
            let id = RuleId {
                section: place,
                rule: *index,
            };
            expander.expand(id, rule, wanted, &total);
        }
        let (mut candidates, problems) = expander.finish();
        if let Some(review) = curated.review() {
            review.restrict(manual, section, &mut candidates);
        }
        (candidates, problems)
    };
    let sections = manual.sections.par_iter().enumerate();
    let included = sections.filter(|(_, section)| is_included(section));
    let (candidates, problems): (Vec<_>, Vec<_>) = included.map(of_section).unzip();
    (
        candidates.into_iter().flatten().collect(),
        problems.concat(),
    )
}

/// The first of each spelling and shape. An unreviewed shape is a guess, so the names of its
/// operands count too: `id, payload` is not `id, label`.
pub(super) fn distinct(candidates: Vec<Shaped>) -> Vec<Shaped> {
    let mut seen = FxHashSet::with_capacity_and_hasher(candidates.len(), Default::default());
    let mut are_first = Vec::with_capacity(candidates.len());
    for candidate in &candidates {
        let form = &candidate.form;
        let names = (!form.contract.reviewed).then(|| form.signature.names());
        are_first.push(seen.insert((candidate.key(), names)));
    }
    let marked = candidates.into_iter().zip(are_first);
    let firsts = marked.filter(|&(_, is_first)| is_first);
    firsts.map(|(candidate, _)| candidate).collect()
}
