//! What a page lacks and another reviewed manual gives: dropped forms, and overlooked directives.

use itertools::Itertools;
use ptxgen_isa_model::{Manual, Requirement, Rule, RuleId, Section, SectionKind};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::curated::Review;
use crate::expand::section::{Shaped, expand_section};

/// Takes out the lines that [`Review::add_dropped_forms`] put in.
pub(crate) fn forget_dropped(manual: &mut Manual) {
    manual.sections.retain(Section::is_documented);
    for section in &mut manual.sections {
        section.rules.retain(Rule::is_documented);
    }
}

/// An excerpt of a manual has dropped nothing.
fn is_whole(manual: &Manual, other: &Manual) -> bool {
    let is_kept = |section: &&Section| manual.section_at(&section.anchor).is_some();
    2 * other.sections.iter().filter(is_kept).count() > other.sections.len()
}

impl Review {
    /// Adds the forms that only earlier manuals, or another edition of this one, have, and their
    /// lines. ptxas seldom drops a form when the manual does.
    pub(crate) fn add_dropped_forms(&self, manual: &mut Manual, candidates: &mut Vec<Shaped>) {
        for earlier in self.manuals.iter().rev() {
            if earlier.version > manual.version || !is_whole(manual, earlier) {
                continue;
            }
            let changed = self.forms_of_changed_lines(earlier, manual);
            let mut new_ids = FxHashMap::default();
            for mut dropped in self.missing(changed, candidates) {
                let old_id = dropped.form.rule;
                dropped.form.rule = *new_ids
                    .entry(old_id)
                    .or_insert_with(|| add_line(manual, earlier, old_id));
                candidates.push(dropped);
            }
        }
    }

    /// Adds the directives that a later manual, or another edition of this one, dates to this version or before.
    pub(crate) fn add_overlooked_directives(&self, manual: &mut Manual) {
        for later in &self.manuals {
            if later.version < manual.version || !is_whole(manual, later) {
                continue;
            }
            for directive in later.sections_of(SectionKind::Directive) {
                let is_old = directive.clauses.iter().any(|clause| {
                    matches!(clause.requires, Requirement::Introduced { version, .. }
                        if clause.when.is_none() && version <= manual.version)
                });
                let is_there =
                    |it: &Section| it.anchor == directive.anchor || it.names == directive.names;
                if is_old && !manual.sections.iter().any(is_there) {
                    manual.sections.push(directive.clone());
                }
            }
        }
    }

    /// The candidates of the lines of `earlier` that `manual` lacks, with the ids and floors of `earlier`, on the
    /// targets of `manual`.
    fn forms_of_changed_lines(&self, earlier: &Manual, manual: &Manual) -> Vec<Shaped> {
        let of_section = |(place, old): (usize, &Section)| {
            let has_changed = |rule: &Rule| {
                manual.section_at(&old.anchor).is_none_or(|section| {
                    !self.has_rule((section, manual.version), (rule, earlier.version))
                })
            };
            let curation = self.curated.of(&old.anchor, earlier.version);
            let vocabulary = &self.curated.vocabulary;
            let mut candidates = expand_section(manual, old, &curation, vocabulary, has_changed);
            for candidate in &mut candidates {
                candidate.form.rule.section = place;
            }
            candidates
        };
        let sections = earlier.sections.par_iter().enumerate();
        let with_lines = sections.filter(|(_, section)| !section.rules.is_empty());
        with_lines.flat_map_iter(of_section).collect()
    }

    /// The candidates of `old` that are not among `present`. A spelling whose operands have changed is not
    /// missing.
    fn missing(&self, mut old: Vec<Shaped>, present: &[Shaped]) -> Vec<Shaped> {
        let exact: FxHashSet<_> = present.iter().map(Shaped::key).collect();
        old.retain(|candidate| !exact.contains(&candidate.key()));

        let order_key = |it: &Shaped| self.curated.vocabulary.order_key(it.form.spelling.as_str());
        let opcodes = old.iter().map(|it| it.form.spelling.opcode()).dedup();
        let opcodes: FxHashSet<&str> = opcodes.collect();
        let (mut known, mut changed) = (FxHashSet::default(), FxHashSet::default());
        for candidate in present {
            if !opcodes.contains(candidate.form.spelling.opcode()) {
                continue;
            }
            if candidate.form.contract.reviewed {
                known.insert((order_key(candidate), candidate.shape.clone()));
            } else {
                changed.insert(order_key(candidate));
            }
        }
        old.retain(|candidate| {
            let spelling = order_key(candidate);
            !changed.contains(&spelling) && known.insert((spelling, candidate.shape.clone()))
        });
        old
    }
}

/// Copies a line of `earlier` into `manual`, with its section if that is gone too.
fn add_line(manual: &mut Manual, earlier: &Manual, id: RuleId) -> RuleId {
    let old = earlier.section(id);
    let sections = &mut manual.sections;
    let place = sections.iter().position(|it| it.anchor == old.anchor);
    let section = place.unwrap_or_else(|| {
        sections.push(Section {
            rules: Vec::new(),
            ..old.clone()
        });
        sections.len() - 1
    });
    let rules = &mut sections[section].rules;
    rules.push(Rule {
        line: Rule::DROPPED_LINE,
        ..earlier.rule(id).clone()
    });
    RuleId {
        section,
        rule: rules.len() - 1,
    }
}
