//! What the reviewed manuals say of a page's names: which are old operands, and which are slots.

use std::cmp::Reverse;

use itertools::Itertools;
use ptxgen_isa_model::{Manual, OperandPattern, Pattern, Problem, Rule, Section, Slot};
use ptxgen_syntax::SpellingRef;
use rustc_hash::FxHashSet;

use crate::curated::Review;

type Words<'a> = FxHashSet<&'a str>;

impl Review {
    /// Gives renamed operands the names that the curated rules know them by.
    pub(crate) fn restore_operand_names(&self, manual: &mut Manual) {
        for section in &mut manual.sections {
            let anchor = section.anchor.clone();
            let reviewed = self.editions(&anchor).flat_map(|(_, it)| &it.rules);
            let reviewed = reviewed.collect_vec();
            let known: Words<'_> = reviewed.iter().flat_map(|it| operand_names(it)).collect();
            for rule in &mut section.rules {
                let Some(original) = original_of(rule, &reviewed, &known) else {
                    continue;
                };
                for (new, old) in operand_names(rule).zip(operand_names(original)) {
                    for condition in section.clauses.iter_mut().flat_map(|it| &mut it.when) {
                        *condition = condition.with_operand_renamed(new, old);
                    }
                }
                rule.operands = original.operands.clone();
            }
        }
    }

    /// Takes out each line in which the name of a slot stands as a qualifier, because nothing
    /// defines it.
    pub(crate) fn remove_undefined_slots(&self, manual: &mut Manual) -> Vec<Problem> {
        let reviewed = || self.manuals.iter().flat_map(|manual| &manual.sections);
        let real: Words<'_> = slots(reviewed()).flat_map(qualifiers).collect();
        let names: FxHashSet<String> = slots(reviewed().chain(&manual.sections))
            .flat_map(slot_names)
            .filter(|name| !real.contains(name))
            .map(str::to_owned)
            .collect();

        let mut problems = Vec::new();
        for section in &mut manual.sections {
            let anchor = section.anchor.clone();
            let editions = || self.editions(&anchor).map(|(_, edition)| edition);
            let names_here: Words<'_> = slots(editions()).flat_map(slot_names).collect();
            let real_here: Words<'_> = slots(editions()).flat_map(qualifiers).collect();
            // `query` names a slot of `txq`, and is a word of `tensormap.query`.
            let title: Words<'_> = section
                .names
                .iter()
                .flat_map(|it| SpellingRef::new(it).words())
                .collect();
            let is_slot = |word: &str| {
                (names.contains(word) && !title.contains(word))
                    || (names_here.contains(word) && !real_here.contains(word))
            };
            for rule in std::mem::take(&mut section.rules) {
                // In `.clamp = { .trap, .clamp }` the name is also a value.
                let undefined = rule.grid.iter().find_map(|slot| {
                    qualifiers(slot).find(|word| is_slot(word) && *word != slot.name)
                });
                match undefined {
                    None => section.rules.push(rule),
                    Some(name) => {
                        let message = format!("cannot read `{rule}`: nothing defines `.{name}`");
                        problems.push(Problem::new(section, "Syntax", rule.line, message));
                    }
                }
            }
        }
        problems
    }
}

/// The reviewed line that `rule` would be if its operands had their old names, if some are new.
///
/// A name that the section had before is no new name: operands that changed places are a change.
fn original_of<'a>(rule: &Rule, reviewed: &[&'a Rule], known: &Words<'_>) -> Option<&'a Rule> {
    if reviewed.iter().any(|old| old.operands == rule.operands) {
        return None;
    }
    let renames = |old: &Rule| {
        let pairs = operand_names(rule).zip(operand_names(old));
        let renamed = pairs.filter(|(new, old)| new != old).collect_vec();
        let are_new = renamed.iter().all(|(new, _)| !known.contains(new));
        are_new.then_some(renamed.len())
    };
    let values: Words<'_> = rule.grid.iter().flat_map(Slot::choices).collect();
    let distance = |old: &Rule| {
        let theirs: Words<'_> = old.grid.iter().flat_map(Slot::choices).collect();
        Reverse(values.symmetric_difference(&theirs).count())
    };
    let unnamed_operands = unnamed(&rule.operands);
    let alike = reviewed.iter().copied().filter(|old| {
        unnamed(&old.operands) == unnamed_operands && old.opcodes().any(|it| values.contains(it))
    });
    alike
        .filter_map(|old| Some((old, (distance(old), Reverse(renames(old)?)))))
        .max_by_key(|&(_, likeness)| likeness)
        .map(|(old, _)| old)
}

fn unnamed(patterns: &[Pattern]) -> Vec<Pattern> {
    let without_name = |pattern: &Pattern| match pattern {
        Pattern::Operand(operand) if operand.name != "_" => {
            let mut operand = OperandPattern {
                name: String::new(),
                ..operand.clone()
            };
            if let Some(selector) = &mut operand.selector {
                selector.name.clear();
            }
            Pattern::Operand(operand)
        }
        Pattern::Optional(inner) => Pattern::Optional(unnamed(inner)),
        other => other.clone(),
    };
    patterns.iter().map(without_name).collect()
}

fn operand_names(rule: &Rule) -> impl Iterator<Item = &str> {
    let operands = rule.operand_patterns().into_iter();
    operands.map(|operand| operand.name.as_str())
}

fn slots<'a>(sections: impl Iterator<Item = &'a Section>) -> impl Iterator<Item = &'a Slot> {
    let rules = sections.flat_map(|section| &section.rules);
    rules.flat_map(|rule| &rule.grid)
}

fn slot_names(slot: &Slot) -> impl Iterator<Item = &str> {
    SpellingRef::new(&slot.name)
        .words()
        .filter(|name| !name.is_empty())
}

/// The qualifiers that a slot offers, without their dots.
fn qualifiers(slot: &Slot) -> impl Iterator<Item = &str> {
    slot.choices()
        .flat_map(|value| SpellingRef::new(value).qualifier_names())
}
