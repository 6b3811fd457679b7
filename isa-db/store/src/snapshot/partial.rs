//! Answers a question that names its spellings straight from a snapshot's text, with no database.

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{Form, Isa, Manual, Version};
use ptxgen_isa_rules::Curated;
use ptxgen_isa_rules::expand::{PartialExpander, Wanted};
use ptxgen_isa_rules::review::Reviewed;

use super::manual;
use super::results::Results;
use super::text::{Snapshot, SnapshotError};
use crate::store::{CandidateKind, Selection};

/// One reviewed version of a snapshot. It gives the same answers as a store that holds that version.
#[derive(Debug)]
pub struct PartialReader<'a> {
    snapshot: Snapshot<'a>,
    expander: PartialExpander,
}

impl<'a> PartialReader<'a> {
    /// `version` must be a reviewed one. `curated` and the other manuals are parsed while its own manual is.
    pub fn new<E: From<SnapshotError> + Send>(
        snapshot: Snapshot<'a>,
        version: Version,
        reviewed: &Reviewed,
        curated: impl FnOnce() -> Result<Curated, E> + Send,
    ) -> Result<Self, E> {
        let read_rest = || -> Result<_, E> {
            let mut others = Vec::new();
            for other in manual::versions(&snapshot)? {
                if other != version && reviewed.versions.contains(&other) {
                    others.push(manual::read(&snapshot, other, |section| {
                        PartialExpander::needs(version, other, section, reviewed)
                    })?);
                }
            }
            Ok((others, curated()?))
        };
        let (manual, rest) = rayon::join(|| manual::read(&snapshot, version, |_| true), read_rest);
        let (manual, (others, curated)) = (manual?, rest?);
        let expander = PartialExpander::new(manual, others, reviewed, Arc::new(curated));
        Ok(Self { snapshot, expander })
    }

    pub fn manual(&self) -> &Manual {
        self.expander.manual()
    }

    /// The candidates that `selection` picks, or `None` if the selection is one for a store.
    pub fn load(&self, selection: &Selection) -> Result<Option<Isa>, SnapshotError> {
        if !is_by_name(selection) {
            return Ok(None);
        }
        let spellings = selection.spellings.as_deref();
        let wanted = Wanted::new(spellings, &selection.prefixes, &selection.globs);
        let isa = self.expander.expand(&wanted);
        if isa.candidates().next().is_none() {
            return Ok(Some(isa));
        }
        let spellings = isa.candidates().map(|form| form.spelling.as_str());
        let spellings = spellings.sorted_unstable().dedup().collect_vec();
        let results = Results::read(&self.snapshot.clone().only(&spellings))?;
        let mut isa = results.lend_to(isa);
        for forms in [&mut isa.forms, &mut isa.registers, &mut isa.refused] {
            forms.retain(|form| has_kind_and_lowering(form, selection));
        }
        Ok(Some(isa))
    }
}

/// Whether `selection` names its spellings, and has no other condition than [`has_kind_and_lowering`] tests.
fn is_by_name(selection: &Selection) -> bool {
    let others = Selection {
        spellings: None,
        prefixes: Vec::new(),
        globs: Vec::new(),
        kinds: Vec::new(),
        lowering: Vec::new(),
        ..selection.clone()
    };
    let names_any = selection.spellings.is_some()
        || !selection.prefixes.is_empty()
        || !selection.globs.is_empty();
    // Only SQLite knows `?` and `[…]`, and a glob with no word in it takes nearly everything.
    let is_plain =
        |glob: &String| !glob.contains(['?', '[']) && glob.contains(char::is_alphanumeric);
    names_any && others == Selection::default() && selection.globs.iter().all(is_plain)
}

fn has_kind_and_lowering(form: &Form, selection: &Selection) -> bool {
    let Selection {
        kinds, lowering, ..
    } = selection;
    let mut lowerings = form.lowering.iter().flat_map(|all| all.values());
    (kinds.is_empty() || kinds.contains(&CandidateKind::of(form)))
        && (lowering.is_empty() || lowerings.any(|it| lowering.contains(&it.class)))
}
