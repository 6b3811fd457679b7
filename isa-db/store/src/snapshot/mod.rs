//! ISA versions as text: each manual's facts, and what was measured, which they share.
//!
//! The forms themselves are not listed. They are expanded again from the rules, and each takes the
//! results recorded for its spelling and shape, so a change to a curated rule cannot misplace one.

mod fact;
mod folder;
mod fragments;
mod lowerings;
mod manual;
mod partial;
mod proofs;
mod results;
mod runs;
mod text;
mod timings;
mod verdicts;

pub use folder::{SaveError, save};
pub use partial::PartialReader;
pub use results::Results;
pub use text::{Snapshot, SnapshotError};

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{Form, Isa, Manual, PerGroup, Run, Version};
use ptxgen_isa_rules::Curated;
use ptxgen_isa_rules::expand::expand;
use rustc_hash::FxHashSet;

use results::facts;

/// The newest ISA that the files of a snapshot hold.
pub fn load<'a>(
    files: impl IntoIterator<Item = (&'a str, &'a str)>,
    curated: &Curated,
) -> Result<Isa, SnapshotError> {
    let files: Vec<_> = files.into_iter().collect();
    let newest = Snapshot::new(files.clone()).newest_version()?;
    load_version(files, curated, newest)
}

pub fn load_version<'a>(
    files: impl IntoIterator<Item = (&'a str, &'a str)>,
    curated: &Curated,
    version: Version,
) -> Result<Isa, SnapshotError> {
    let snapshot = Snapshot::new(files);
    let (isa, results) = rayon::join(
        || {
            snapshot
                .manual_of(version)
                .map(|manual| expand(manual, curated).0)
        },
        || snapshot.results(),
    );
    let results = results?;
    let isa = results.lend_to(isa?);
    crate::drop_in_background(results);
    Ok(isa)
}

/// The name and the text of each file, for some versions, oldest first. A candidate has the results of the last version
/// that has it.
pub fn write_versions(isas: &[Isa]) -> Vec<(&'static str, String)> {
    let mut seen = FxHashSet::default();
    let mut shapes: PerGroup<String> = PerGroup::default();
    let mut candidates: Vec<&Form> = isas.iter().rev().flat_map(Isa::candidates).collect();
    candidates.retain(|&form| {
        let shape = shapes.get(form, || form.signature.shape());
        seen.insert((&form.spelling, shape.clone()))
    });
    let mut files = vec![manual::write(isas.iter().map(|isa| &isa.manual))];
    for fact in facts() {
        files.extend(fact.write(&candidates));
    }
    files
}

impl Snapshot<'_> {
    /// The versions that the snapshot holds, oldest first.
    pub fn versions(&self) -> Result<Vec<Version>, SnapshotError> {
        manual::versions(self)
    }

    pub fn newest_version(&self) -> Result<Version, SnapshotError> {
        manual::newest_version(self)
    }

    /// The newest manual. See [`Self::manual_of`].
    pub fn manual(&self) -> Result<Manual, SnapshotError> {
        self.manual_of(self.newest_version()?)
    }

    /// The manual of one version, without the summaries, which are curated.
    pub fn manual_of(&self, version: Version) -> Result<Manual, SnapshotError> {
        manual::read(self, version, |_| true)
    }

    pub fn results(&self) -> Result<Results, SnapshotError> {
        Results::read(self)
    }

    /// The GPU runs that the results come from.
    pub fn runs(&self) -> Result<Vec<Arc<Run>>, SnapshotError> {
        let files = [proofs::FILE, fragments::FILE, timings::FILE].into_iter();
        files
            .map(|file| runs::read(self, file))
            .flatten_ok()
            .collect()
    }
}
