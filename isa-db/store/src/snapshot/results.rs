//! All the kinds of measured fact together.

use ptxgen_isa_model::{Isa, PerGroup};
use rayon::prelude::*;

use super::fact::Fact;
use super::text::{Snapshot, SnapshotError};
use super::{fragments, lowerings, proofs, timings, verdicts};

/// Each kind of fact, empty. The verdicts come first, since they settle the floors.
pub(super) fn facts() -> Vec<Box<dyn Fact>> {
    vec![
        Box::<verdicts::Verdicts>::default(),
        Box::<lowerings::AllLowerings>::default(),
        Box::<proofs::Proofs>::default(),
        Box::<timings::AllTimings>::default(),
        Box::<fragments::FragmentProofs>::default(),
    ]
}

/// What was measured of a snapshot's candidates.
#[derive(Debug)]
pub struct Results(Vec<Box<dyn Fact>>);

impl Results {
    pub(super) fn read(snapshot: &Snapshot<'_>) -> Result<Self, SnapshotError> {
        let mut facts = facts();
        facts
            .par_iter_mut()
            .try_for_each(|fact| fact.read(snapshot))?;
        Ok(Self(facts))
    }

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
