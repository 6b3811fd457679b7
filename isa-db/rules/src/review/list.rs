//! `data/curated/review.toml`, which explains its own keys.

use ptxgen_isa_model::{CuratedError, Section, Version, read_curated_file};
use serde::Deserialize;

/// Which manuals were reviewed.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reviewed {
    pub versions: Vec<Version>,
    /// The anchors of the sections in which a reviewed manual has dropped forms of an earlier one.
    sections_with_dropped_forms: Vec<String>,
}

impl Reviewed {
    pub const FILE: &str = "review.toml";

    pub fn parse(text: &str) -> Result<Self, CuratedError> {
        read_curated_file(Self::FILE, text)
    }

    pub(crate) fn has_dropped_forms(&self, section: &Section) -> bool {
        self.sections_with_dropped_forms.contains(&section.anchor)
    }
}
