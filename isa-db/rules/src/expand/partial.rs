//! Expands a reviewed manual a few spellings at a time, which takes milliseconds where all of it takes a second.

use std::sync::Arc;

use ptxgen_isa_model::{Isa, Manual, Section, SectionKind, Version};

use super::section::Shaped;
use super::wanted::Wanted;
use super::{candidates, fragments};
use crate::curated::{Curated, Review};
use crate::review::Reviewed;

/// Gives the same manual as [`expand`](super::expand), and any part of the same candidates.
#[derive(Debug)]
pub struct PartialExpander {
    manual: Manual,
    curated: Arc<Curated>,
    /// The candidates that only earlier manuals give.
    dropped: Vec<Shaped>,
}

impl PartialExpander {
    /// Whether the expansion of the manual of `version` needs the rules and clauses of `section`, which is in the
    /// manual of `other`.
    pub fn needs(version: Version, other: Version, section: &Section, reviewed: &Reviewed) -> bool {
        if other > version {
            section.kind == SectionKind::Directive
        } else {
            reviewed.has_dropped_forms(section)
        }
    }

    /// `others` are the other reviewed manuals, whose sections may be empty unless the expansion [`Self::needs`] them.
    /// `curated` needs no review, since a reviewed manual has nothing to be kept from.
    pub fn new(
        mut manual: Manual,
        others: Vec<Manual>,
        reviewed: &Reviewed,
        curated: Arc<Curated>,
    ) -> Self {
        let review = Review::new(others, curated.clone());
        let has_dropped = |section: &Section| reviewed.has_dropped_forms(section);
        let (candidates, _) = candidates::of(&manual, &curated, &Wanted::default(), has_dropped);
        let mut candidates = candidates::distinct(candidates);
        let documented = candidates.len();
        review.add_overlooked_directives(&mut manual);
        review.add_dropped_forms(&mut manual, &mut candidates);
        curated.add_summaries(&mut manual);
        Self {
            manual,
            curated,
            dropped: candidates.split_off(documented),
        }
    }

    pub fn manual(&self) -> &Manual {
        &self.manual
    }

    /// The wanted candidates, with no verdicts yet.
    pub fn expand(&self, wanted: &Wanted<'_>) -> Isa {
        let (candidates, _) = candidates::of(&self.manual, &self.curated, wanted, |_| true);
        let mut candidates = candidates::distinct(candidates);
        let is_wanted = |it: &&Shaped| wanted.has(it.form.spelling.as_str());
        candidates.extend(self.dropped.iter().filter(is_wanted).cloned());
        fragments::add_fragments(&mut candidates, &self.manual, &self.curated);
        let forms = candidates.into_iter().map(|candidate| candidate.form);
        Isa::new(self.manual.clone(), forms.collect())
    }
}
