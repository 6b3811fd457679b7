//! Finds the candidates of a spelling as people and compilers write it, and says what is wrong with one that has none.

mod miss;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub use miss::{Fault, Miss, diagnose};

use crate::Vocabulary;
use crate::{Form, Isa};

/// The candidates of an [`Isa`], by what ptxas reads their spellings as.
#[derive(Debug)]
pub struct Index<'a> {
    vocabulary: &'a Vocabulary,
    by_key: FxHashMap<String, Vec<&'a Form>>,
}

impl<'a> Index<'a> {
    pub fn new(isa: &'a Isa, vocabulary: &'a Vocabulary) -> Self {
        let mut by_key = FxHashMap::<_, Vec<_>>::default();
        for form in isa.candidates() {
            by_key
                .entry(vocabulary.order_key(form.spelling.as_str()))
                .or_default()
                .push(form);
        }
        Self { vocabulary, by_key }
    }

    /// The candidates, refused ones too, of a spelling in any order that ptxas allows. Those spelled just so are first.
    pub fn find(&self, spelling: &str) -> Vec<&'a Form> {
        let mut forms = self
            .by_key
            .get(&self.vocabulary.order_key(spelling))
            .cloned()
            .unwrap_or_default();
        forms.sort_by_key(|form| form.spelling.as_str() != spelling);
        forms
    }
}

/// Up to three of `names` that look most like `text`, best first.
pub fn nearest<'a>(text: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let text: String = text
        .chars()
        .take(LONGEST_COMPARED)
        .collect::<String>()
        .to_lowercase();
    let distance = |name: &&str| {
        let name = name.to_lowercase();
        let edits = strsim::osa_distance(&text, &name);
        (
            if text.len() > 2 && name.contains(&text) {
                edits.min(1)
            } else {
                edits
            },
            edits,
        )
    };
    let ranked = names
        .into_iter()
        .unique()
        .map(|name| (distance(&name), name))
        .sorted()
        .take(3)
        .collect_vec();
    let limit = ranked.first().map_or(0, |&((best, _), _)| best + 1);
    ranked
        .into_iter()
        .filter(|&((own, _), _)| own <= limit)
        .map(|(_, name)| name.to_owned())
        .collect()
}

/// No name is as long, and comparing takes time in proportion.
const LONGEST_COMPARED: usize = 200;
