//! `data/curated/review.toml`.

use ptxgen_isa_model::{CuratedError, Manual, Version, read_curated_file};
use serde::Deserialize;

/// Which manuals were reviewed.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reviewed {
    manuals: Vec<ReviewedManual>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct ReviewedManual {
    version: Version,
    /// The [`sha256`](ptxgen_isa_model::Source::sha256) of its page in a database of format 2.
    format_2_hash: Option<String>,
}

impl Reviewed {
    pub const FILE: &str = "review.toml";

    pub fn parse(text: &str) -> Result<Self, CuratedError> {
        read_curated_file(Self::FILE, text)
    }

    pub fn versions(&self) -> impl Iterator<Item = Version> {
        self.manuals.iter().map(|manual| manual.version)
    }

    /// Whether a manual in a database of format 2 was read from a reviewed page.
    pub fn has_page_of(&self, stored: &Manual) -> bool {
        self.manuals.iter().any(|manual| {
            manual.version == stored.version
                && manual.format_2_hash.as_ref() == Some(&stored.source.sha256)
        })
    }
}
