//! A search in everyday words, such as `int4 mma`.

use anyhow::Result;
use itertools::Itertools;
use ptxgen_isa_store::store::Selection;
use ptxgen_lookup::wording::WORDING;
use serde::Serialize;

use super::instruction::plainest;
use crate::database::Database;
use crate::named::{NamedForm, NamedSection};

#[derive(Debug, Serialize)]
pub struct WordSearch {
    pub meanings: Vec<Meaning>,
    pub found: Vec<Found>,
}

/// How PTX writes an everyday word.
#[derive(Debug, Serialize)]
pub struct Meaning {
    pub word: String,
    /// Each is the start of a qualifier, with its dot, or else of a spelling.
    pub means: Vec<String>,
}

/// The forms of one section that have all the words.
#[derive(Debug, Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub section: NamedSection,
    pub count: usize,
    pub example: NamedForm,
}

impl WordSearch {
    /// `None` if `text` has no everyday word.
    pub(super) fn run(text: &str, database: &Database) -> Result<Option<Self>> {
        let search = WORDING.search(text);
        let Some((_, first)) = search.everyday.first() else {
            return Ok(None);
        };
        let selection = Selection {
            globs: first.globs(),
            ..Selection::default()
        };
        let isa = database.select(|_| Ok(selection.clone()))?;
        let forms = isa.forms.iter().chain(&isa.registers);
        let forms = forms
            .filter(|form| search.finds(form.spelling.as_str()))
            .collect_vec();
        let sections = forms.chunk_by(|a, b| a.rule.section == b.rule.section);
        let found = sections.filter_map(|forms| {
            let example = plainest(forms)?;
            Some(Found {
                section: NamedSection::of(isa.section(example)),
                count: forms.len(),
                example: NamedForm::of(example),
            })
        });
        let meanings = search.everyday.iter().map(|(word, everyday)| Meaning {
            word: word.clone(),
            means: everyday.means.clone(),
        });
        Ok(Some(Self {
            meanings: meanings.collect(),
            found: found.collect(),
        }))
    }
}
