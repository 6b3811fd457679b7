//! Curated words for people: `words.toml` and `directive-usage.toml`, which explain their own keys.

mod directives;
mod everyday;

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

pub use directives::{DIRECTIVE_USAGES, DirectivePlace, DirectiveUsage, DirectiveUsages};
pub use everyday::{Everyday, Search};

use ptxgen_isa_model::expr::glob;
use ptxgen_isa_model::{Vocabulary, built_in_file};

pub static WORDING: LazyLock<Wording> = LazyLock::new(|| built_in_file(Wording::FILE));

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub everyday: Vec<Everyday>,
    rows: Vec<Row>,
    places: Vec<Places>,
}

/// Qualifiers that are one choice.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    label: String,
    opcodes: Option<Vec<String>>,
    qualifiers: Vec<String>,
}

/// What it means when a form has several qualifiers of a row.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Places {
    pub row: String,
    #[serde(skip_serializing)]
    opcodes: Vec<String>,
    pub labels: Vec<String>,
}

fn any_matches(patterns: &[String], text: &str) -> bool {
    patterns.iter().any(|pattern| glob(pattern, text))
}

impl Wording {
    pub const FILE: &str = "words.toml";

    /// The label of the choice that a qualifier, given without its dot, belongs to.
    pub fn row_of(&self, opcode: &str, qualifier: &str, vocabulary: &Vocabulary) -> Option<&str> {
        if vocabulary.is_type(qualifier) {
            return Some("type");
        }
        if vocabulary.space(qualifier).is_some() {
            return Some("state space");
        }
        let fits = |row: &&Row| {
            row.opcodes
                .as_ref()
                .is_none_or(|opcodes| any_matches(opcodes, opcode))
                && any_matches(&row.qualifiers, qualifier)
        };
        self.rows.iter().find(fits).map(|row| row.label.as_str())
    }

    pub fn places_of(&self, opcode: &str) -> Vec<&Places> {
        self.places
            .iter()
            .filter(|places| any_matches(&places.opcodes, opcode))
            .collect()
    }
}
