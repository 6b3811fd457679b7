//! ISA versions as text: each manual's facts, and what was measured, which they share.
//!
//! The forms themselves are not listed. They are expanded again from the rules, and each takes the
//! results recorded for its spelling and shape, so a change to a curated rule cannot misplace one.

mod fact;
mod folder;
mod fragments;
mod lowerings;
mod manual;
mod proofs;
mod runs;
mod text;
mod timings;
mod verdicts;

pub use folder::{SaveError, save};
pub use text::{Snapshot, SnapshotError};

use ptxgen_isa_model::{Form, Isa, Manual, PerGroup, Version};
use ptxgen_isa_rules::Curated;
use ptxgen_isa_rules::expand::expand;

use rustc_hash::FxHashSet;

use fact::Fact;

/// Each kind of fact, empty. The verdicts come first, since they settle the floors.
fn facts() -> Vec<Box<dyn Fact>> {
    vec![
        Box::<verdicts::Verdicts>::default(),
        Box::<lowerings::AllLowerings>::default(),
        Box::<proofs::Proofs>::default(),
        Box::<timings::AllTimings>::default(),
        Box::<fragments::FragmentProofs>::default(),
    ]
}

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

/// The name and the text of each file.
pub fn write(isa: &Isa) -> Vec<(&'static str, String)> {
    write_versions(std::slice::from_ref(isa))
}

/// The same for several versions, oldest first. A candidate has the results of the last that has it.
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
    /// Oldest first.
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

    /// Without the summaries, which are curated.
    pub fn manual_of(&self, version: Version) -> Result<Manual, SnapshotError> {
        manual::read(self, version)
    }

    pub fn results(&self) -> Result<Results, SnapshotError> {
        let mut facts = facts();
        for fact in &mut facts {
            fact.read(self)?;
        }
        Ok(Results(facts))
    }
}

/// What was measured of a snapshot's candidates.
#[derive(Debug)]
pub struct Results(Vec<Box<dyn Fact>>);

impl Results {
    /// Adds the results that `isa` has, unless a newer ptxas or a later run gave the one held.
    pub fn absorb(&mut self, isa: &Isa) {
        let mut shapes: PerGroup<String> = PerGroup::default();
        for form in isa.candidates() {
            let shape = shapes.get(form, || form.signature.shape());
            for fact in &mut self.0 {
                fact.absorb(form, shape);
            }
        }
    }

    /// Gives the same candidates of `isa` these results, within its versions and targets.
    pub fn lend_to(&self, isa: Isa) -> Isa {
        self.0.iter().fold(isa, |isa, fact| fact.lend_to(isa))
    }
}
