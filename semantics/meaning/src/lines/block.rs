//! The curated blocks, and the choice among those that speak of one form.

use std::collections::BTreeMap;

use ptxgen_isa_model::Vocabulary;
use ptxgen_isa_model::expr::{Candidate, Expr, glob};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::template::Template;
use crate::length_as_start;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Block {
    /// Starts of spellings. A block with none is for every form of its file's sections.
    #[serde(default)]
    pub instructions: Vec<String>,
    pub when: Option<Expr>,
    #[serde(default)]
    pub operands: Table,
    #[serde(default)]
    pub qualifiers: Table,
    /// What each type of a spelling is the type of, if the spelling has several.
    #[serde(default)]
    pub types: Vec<String>,
    /// For other qualifiers of which a spelling may have several, a sentence for each place.
    #[serde(default)]
    pub places: BTreeMap<String, Vec<String>>,
}

/// Lines by name. A key of the file may have several names, and `*` in a name is any text.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "BTreeMap<String, Template>")]
pub(super) struct Table {
    names: FxHashMap<String, Template>,
    patterns: Vec<(String, Template)>,
}

/// How narrowly a block speaks of a form. Of the blocks that have a line, the greatest wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    is_for_the_section: bool,
    length_of_start: usize,
    has_condition: bool,
}

impl Block {
    /// The block's rank, if it speaks of the form.
    pub fn rank(
        &self,
        spelling: &str,
        candidate: &Candidate<'_>,
        is_for_the_section: bool,
    ) -> Option<Rank> {
        let mut length_of_start = 0;
        if !self.instructions.is_empty() {
            let starts = self.instructions.iter();
            length_of_start = starts
                .filter_map(|it| length_as_start(it, spelling))
                .max()?;
        }
        if let Some(condition) = &self.when
            && condition.holds(candidate, Vocabulary::built_in()) != Ok(true)
        {
            return None;
        }
        Some(Rank {
            is_for_the_section,
            length_of_start,
            has_condition: self.when.is_some(),
        })
    }
}

impl TryFrom<BTreeMap<String, Template>> for Table {
    type Error = String;

    fn try_from(entries: BTreeMap<String, Template>) -> Result<Self, String> {
        let mut table = Self::default();
        for (key, line) in entries {
            for name in key.split(' ') {
                if name.contains('*') {
                    table.patterns.push((name.to_owned(), line.clone()));
                } else if table.names.insert(name.to_owned(), line.clone()).is_some() {
                    return Err(format!("`{name}` has two lines"));
                }
            }
        }
        Ok(table)
    }
}

impl Table {
    /// The line for a name, after the name or pattern that it stands under.
    pub fn get(&self, name: &str) -> Option<(&str, &Template)> {
        if let Some((key, line)) = self.names.get_key_value(name) {
            return Some((key, line));
        }
        let (pattern, line) = self.patterns.iter().find(|it| glob(&it.0, name))?;
        Some((pattern, line))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let patterns = self.patterns.iter().map(|(pattern, _)| pattern);
        self.names.keys().chain(patterns).map(String::as_str)
    }
}

/// Whether a qualifier is one of those that a key of `places` names.
pub(super) fn is_in_class(class: &str, qualifier: &str) -> bool {
    match class {
        "space" => Vocabulary::built_in().space(qualifier).is_some(),
        _ => class.split(' ').any(|pattern| glob(pattern, qualifier)),
    }
}
