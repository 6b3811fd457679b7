//! A search in everyday words, such as `int4 mma`.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Wording;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Everyday {
    pub words: Vec<String>,
    /// Each is the start of a qualifier, with its dot, or else of a spelling.
    pub means: Vec<String>,
}

/// A spelling must have all of its terms.
#[derive(Debug, Default)]
pub struct Search<'a> {
    /// Each as it was typed.
    pub everyday: Vec<(String, &'a Everyday)>,
    /// The other words, in lower case.
    parts: Vec<String>,
}

impl Everyday {
    fn fits(&self, spelling: &str) -> bool {
        let has = |start: &String| {
            if start.starts_with('.') {
                spelling.contains(start)
            } else {
                spelling.starts_with(start)
            }
        };
        self.means.iter().any(has)
    }

    /// Patterns that between them match the same spellings.
    pub fn globs(&self) -> Vec<String> {
        let glob =
            |start: &String| format!("{}{start}*", if start.starts_with('.') { "*" } else { "" });
        self.means.iter().map(glob).collect()
    }
}

impl Search<'_> {
    pub fn finds(&self, spelling: &str) -> bool {
        let lower = spelling.to_lowercase();
        self.everyday.iter().all(|(_, word)| word.fits(spelling))
            && self.parts.iter().all(|part| lower.contains(part))
    }
}

impl Wording {
    /// The longest phrase wins: `tensor memory accelerator` over `tensor memory`.
    pub fn search(&self, text: &str) -> Search<'_> {
        let text = text.to_lowercase();
        let words = text
            .split([' ', '\t', '-'])
            .filter(|word| !word.is_empty())
            .collect_vec();
        let (mut search, mut rest) = (Search::default(), &words[..]);
        while let Some(first) = rest.first() {
            let phrase = (1..=rest.len()).rev().find_map(|length| {
                let typed = rest[..length].join(" ");
                let meaning = self.everyday.iter().find(|it| it.words.contains(&typed))?;
                Some((length, typed, meaning))
            });
            match phrase {
                Some((length, typed, meaning)) => {
                    search.everyday.push((typed, meaning));
                    rest = &rest[length..];
                }
                None => {
                    search.parts.push(first.to_string());
                    rest = &rest[1..];
                }
            }
        }
        search
    }
}
