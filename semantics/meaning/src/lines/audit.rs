//! Finds what has no line, lines that no form gets, and blocks that conflict.

use std::collections::BTreeSet;
use std::ptr;

use ptxgen_isa_model::expr::{Candidate, glob};
use ptxgen_isa_model::{Form, Vocabulary};
use rustc_hash::FxHashSet;

use super::block::Block;
use super::{GENERAL, Meanings, Speakers};
use crate::length_as_start;

/// The keys of a block under which its entries stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum EntryKind {
    Instruction,
    Operand,
    Qualifier,
    Place,
}

#[derive(Default)]
struct Audit<'a> {
    used: FxHashSet<(*const Block, EntryKind, &'a str)>,
    faults: BTreeSet<String>,
}

impl Meanings {
    /// The faults of the curated lines, given all the reviewed forms, each with the anchor of its section.
    pub fn faults<'a>(
        &'a self,
        forms: impl IntoIterator<Item = (&'a Form, &'a str)>,
    ) -> Vec<String> {
        let mut audit = Audit::default();
        let mut anchors = FxHashSet::default();
        for (form, anchor) in forms {
            if anchors.insert(anchor) && self.families_of(anchor).count() != 1 {
                audit
                    .faults
                    .insert(format!("{anchor} must be in exactly one file"));
            }
            let speakers = self.speakers(form.spelling.as_str(), Candidate::of(form), anchor);
            audit.visit(form, anchor, &speakers);
        }
        audit.find_unused(GENERAL, &self.general);
        for family in &self.families {
            audit.find_unused(&family.name, family.blocks());
            for pattern in &family.sections {
                if !anchors.iter().any(|anchor| glob(pattern, anchor)) {
                    audit.faults.insert(format!("no section fits {pattern}"));
                }
            }
        }
        audit.faults.into_iter().collect()
    }
}

impl<'a> Audit<'a> {
    fn visit(&mut self, form: &'a Form, anchor: &str, speakers: &Speakers<'a>) {
        for block in speakers.blocks() {
            for start in &block.instructions {
                if length_as_start(start, form.spelling.as_str()).is_some() {
                    self.used.insert((block, EntryKind::Instruction, start));
                }
            }
        }
        let mut report = Vec::new();
        for &name in &speakers.candidate.operands {
            if speakers.role(name).is_none() {
                report.push(format!("operand {name} has no line"));
            }
            let key_in = |block: &'a Block| Some(block.operands.get(name)?.0);
            if self.has_conflict(speakers, EntryKind::Operand, key_in) {
                report.push(format!("operand {name} has two lines"));
            }
        }
        for (index, qualifier) in form.spelling.qualifiers().enumerate() {
            let needs_a_place =
                speakers.number_among(index, |it| Vocabulary::built_in().is_type(it));
            match speakers.effect(index, qualifier) {
                None => report.push(format!("{qualifier} has no line")),
                Some(effect) if effect.place.is_none() && needs_a_place.is_some() => {
                    report.push("nothing says what each type is of".to_owned());
                }
                Some(_) => {}
            }
            let key_in = |block: &'a Block| Some(block.qualifiers.get(&qualifier[1..])?.0);
            let class_in = |block: &'a Block| Some(speakers.place(index, block)?.0);
            if self.has_conflict(speakers, EntryKind::Qualifier, key_in)
                || self.has_conflict(speakers, EntryKind::Place, class_in)
            {
                report.push(format!("{qualifier} has two lines"));
            }
        }
        self.faults
            .extend(report.iter().map(|fault| format!("{anchor}: {fault}")));
    }

    /// Notes the entry that wins, and says whether another has the same rank.
    fn has_conflict(
        &mut self,
        speakers: &Speakers<'a>,
        kind: EntryKind,
        key_in: impl Fn(&'a Block) -> Option<&'a str>,
    ) -> bool {
        let mut blocks = speakers.blocks.iter();
        let winner = blocks.find_map(|&(rank, block)| Some((rank, block, key_in(block)?)));
        let Some((rank, block, key)) = winner else {
            return false;
        };
        self.used.insert((block, kind, key));
        blocks.any(|&(other_rank, other)| other_rank == rank && key_in(other).is_some())
    }

    fn find_unused(&mut self, file: &str, blocks: &'a [Block]) {
        for (number, block) in (1..).zip(blocks) {
            let mut entries = Vec::new();
            entries.extend(
                block
                    .instructions
                    .iter()
                    .map(|it| (EntryKind::Instruction, it.as_str())),
            );
            entries.extend(block.operands.keys().map(|it| (EntryKind::Operand, it)));
            entries.extend(block.qualifiers.keys().map(|it| (EntryKind::Qualifier, it)));
            entries.extend(
                block
                    .places
                    .keys()
                    .map(|it| (EntryKind::Place, it.as_str())),
            );
            if !block.types.is_empty() {
                entries.push((EntryKind::Place, "types"));
            }
            for (kind, key) in entries {
                if !self.used.contains(&(ptr::from_ref(block), kind, key)) {
                    self.faults
                        .insert(format!("{file}, block {number}: no form uses `{key}`"));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use ptxgen_isa_model::{Contract, RuleId};

    use super::*;

    /// The faults of some blocks, for `op.x` and `op.y`.
    fn faults(blocks: &str) -> Vec<String> {
        let general = "files.own = ['section']\nblock = []";
        let meanings = Meanings::new(toml::from_str(general).unwrap());
        let own = toml::from_str(&format!("block = [{blocks}]")).unwrap();
        meanings.families[0].file.set(own).unwrap();
        let forms = ["op.x", "op.y"].map(|spelling| {
            let rule = RuleId {
                section: 0,
                rule: 0,
            };
            let spelling = ptxgen_syntax::Spelling::new(spelling);
            let contract = Arc::new(Contract::default());
            Form::new(spelling, rule, Arc::default(), contract, Arc::default())
        });
        meanings.faults(forms.iter().map(|form| (form, "section")))
    }

    #[test]
    fn a_missing_line_a_dead_line_and_a_conflict_are_each_found() {
        let both = "{ qualifiers.'x y' = 'General.' }";
        let for_x = "{ when = '.x', qualifiers.x = 'Particular.' }";
        assert!(faults(both).is_empty());
        assert_eq!(faults(for_x), ["section: .y has no line"]);
        assert_eq!(
            faults(&format!("{both}, {for_x}")),
            ["own, block 1: no form uses `x`"]
        );
        assert!(
            faults(&format!("{both}, {both}")).contains(&"section: .x has two lines".to_owned())
        );
    }
}
