//! Loads the forms that explain a misspelling, without every form of its opcode.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;
use ptxgen_isa_model::{Isa, Manual, Rule, Vocabulary};
use ptxgen_lookup::{Index, diagnose, neighbours};
use ptxgen_syntax::SpellingRef;
use rayon::prelude::*;

use super::Database;

/// How far from a spelling to look, in turn. Nearly every mistake is found in the first.
const EDITS: [usize; 3] = [1, 2, 4];

fn opcode(spelling: &str) -> &str {
    SpellingRef::new(spelling).opcode()
}

impl Database {
    /// The candidates of some spellings and, for each that is no form, the nearest forms.
    pub fn lookup_with_neighbours(
        &self,
        spellings: &[&str],
        vocabulary: &Vocabulary,
    ) -> Result<Isa> {
        let isa = self.lookup(spellings)?;
        let index = Index::new(&isa, vocabulary);
        let is_miss = |spelling: &&str| index.find(spelling).iter().all(|form| form.is_refused());
        let misses = spellings
            .iter()
            .copied()
            .unique()
            .filter(is_miss)
            .collect_vec();
        let explaining = self.lookup_near(&misses, spellings, &isa.manual, vocabulary)?;
        Ok(explaining.unwrap_or(isa))
    }

    /// The nearest forms of some `misses`, and the candidates of `spellings`. `None` if no miss has a
    /// known opcode.
    pub fn lookup_near(
        &self,
        misses: &[&str],
        spellings: &[&str],
        manual: &Manual,
        vocabulary: &Vocabulary,
    ) -> Result<Option<Isa>> {
        let rules = manual.sections.iter().flat_map(|section| &section.rules);
        let opcodes: BTreeSet<&str> = rules.flat_map(Rule::opcodes).map(opcode).collect();
        let mut misses = misses.to_vec();
        misses.retain(|miss| opcodes.contains(opcode(miss)));
        if misses.is_empty() {
            return Ok(None);
        }
        let mut wanted: BTreeSet<String> = spellings.iter().map(ToString::to_string).collect();
        let lookup = |wanted: &BTreeSet<String>| {
            self.lookup(&wanted.iter().map(String::as_str).collect_vec())
        };
        for edits in EDITS {
            let with_near = |miss| (miss, neighbours(miss, edits, manual).unwrap_or_default());
            let mut open: Vec<_> = misses.into_par_iter().map(with_near).collect();
            wanted.extend(open.iter().flat_map(|(_, near)| near).cloned());
            let isa = lookup(&wanted)?;
            let forms = isa.forms.iter().chain(&isa.registers);
            let real: BTreeSet<&str> = forms.map(|form| form.spelling.as_str()).collect();
            open.retain(|(_, near)| !near.iter().any(|it| real.contains(it.as_str())));
            misses = open.into_iter().map(|(miss, _)| miss).collect();
            if misses.is_empty() {
                return Ok(Some(isa));
            }
        }
        let opcodes = misses.iter().map(|miss| opcode(miss));
        let whole = self.load_opcodes(&opcodes.collect_vec())?;
        let nearest = misses
            .par_iter()
            .flat_map(|miss| diagnose(miss, &whole, vocabulary).nearest);
        wanted.par_extend(nearest.map(|spelling| spelling.to_string()));
        lookup(&wanted).map(Some)
    }
}
