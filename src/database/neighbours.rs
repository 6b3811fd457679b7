//! Loads the forms that explain a misspelling, without every form of its opcode.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;
use ptxgen_isa_db::lookup::{Index, diagnose, neighbours};
use ptxgen_isa_db::{Isa, Rule, Vocabulary};
use rayon::prelude::*;

use super::Database;

/// How far from a spelling to look, in turn. Nearly every mistake is found in the first.
const EDITS: [usize; 3] = [1, 2, 4];

fn opcode(spelling: &str) -> &str {
    spelling.split('.').next().unwrap_or_default()
}

impl Database {
    /// The candidates of some spellings and, for each that is no form, the nearest forms.
    pub fn lookup_with_neighbours(
        &self,
        spellings: &[&str],
        vocabulary: &Vocabulary,
    ) -> Result<Isa> {
        let mut isa = self.lookup(spellings)?;
        let index = Index::new(&isa, vocabulary);
        let rules = isa
            .manual
            .sections
            .iter()
            .flat_map(|section| &section.rules);
        let opcodes: BTreeSet<&str> = rules.flat_map(Rule::opcodes).map(opcode).collect();
        let is_miss = |spelling: &&str| {
            opcodes.contains(opcode(spelling))
                && index.find(spelling).iter().all(|form| form.is_refused())
        };
        let mut misses = spellings
            .iter()
            .copied()
            .unique()
            .filter(is_miss)
            .collect_vec();
        let mut wanted: BTreeSet<String> = spellings.iter().map(ToString::to_string).collect();
        let lookup = |wanted: &BTreeSet<String>| {
            self.lookup(&wanted.iter().map(String::as_str).collect_vec())
        };
        for edits in EDITS {
            if misses.is_empty() {
                return Ok(isa);
            }
            let near = |miss: &&str| neighbours(miss, edits, &isa.manual).unwrap_or_default();
            let near: Vec<_> = misses.par_iter().map(near).collect();
            wanted.extend(near.iter().flatten().cloned());
            isa = lookup(&wanted)?;
            let forms = isa.forms.iter().chain(&isa.registers);
            let real: BTreeSet<&str> = forms.map(|form| form.spelling.as_str()).collect();
            let mut are_explained = near
                .iter()
                .map(|near| near.iter().any(|it| real.contains(it.as_str())));
            misses.retain(|_| are_explained.next() == Some(false));
        }
        if misses.is_empty() {
            return Ok(isa);
        }
        let opcodes = misses.iter().map(|miss| opcode(miss));
        let whole = self.load_opcodes(&opcodes.collect_vec())?;
        let nearest = misses
            .par_iter()
            .flat_map(|miss| diagnose(miss, &whole, vocabulary).nearest);
        wanted.par_extend(nearest.map(|spelling| spelling.to_string()));
        lookup(&wanted)
    }
}
