//! A review covers the forms that were reviewed.
//!
//! Curated rules speak of whole sections, so they would also match what another page adds to one.
//! The manuals that they were written from say which forms they were meant for.

mod changes;
mod coverage;
mod dropped;
mod gaps;
mod list;
mod names;

use std::sync::Arc;

use ptxgen_isa_model::{Manual, Rule, Section, Version};

pub use changes::unreviewed_changes;
pub(crate) use dropped::forget_dropped;
pub use gaps::gaps;
pub use list::Reviewed;

use crate::curated::{Curated, Review};

impl Review {
    pub fn new(mut manuals: Vec<Manual>, curated: impl Into<Arc<Curated>>) -> Self {
        manuals.sort_by_key(|manual| manual.version);
        let curated = curated.into();
        Self { manuals, curated }
    }

    /// The section with this anchor in each manual that has it, newest first.
    fn editions<'a>(&'a self, anchor: &'a str) -> impl Iterator<Item = (&'a Manual, &'a Section)> {
        let manuals = self.manuals.iter().rev();
        manuals.filter_map(move |manual| Some((manual, manual.section_at(anchor)?)))
    }

    /// Whether `section`, of the manual of `version`, gives all that `rule` gives in `other_version`.
    fn has_rule(
        &self,
        (section, version): (&Section, Version),
        (rule, other_version): (&Rule, Version),
    ) -> bool {
        section.rules.iter().any(|it| it.reads_as(rule))
            && self
                .curated
                .treats_alike(&section.anchor, [version, other_version])
    }
}
