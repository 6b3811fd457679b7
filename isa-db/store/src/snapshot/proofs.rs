//! What GPU runs showed: a line for each run, and then lines for its groups of forms.

use std::sync::Arc;

use ptxgen_isa_model::{Form, Isa, Outcome, Proof};

use super::fact::{ByForm, Fact};
use super::runs::{each_line_by_run, lines_by_run};
use super::text::{File, Snapshot, SnapshotError, fields, one_field};
use crate::measurements::set_proofs;

pub(super) const FILE: &str = "runs.tsv";
const HEAD: &str = "# Written by `ptxgen snapshot`. A run: the word run, date, device, driver, target.\n\
                    # Then its forms: spellings, shape, hash of the binding, outcome, reason.\n";

#[derive(Debug, Default)]
pub(super) struct Proofs(ByForm<Arc<Proof>>);

impl Fact for Proofs {
    fn read(&mut self, snapshot: &Snapshot<'_>) -> Result<(), SnapshotError> {
        each_line_by_run(snapshot, FILE, |run, line| {
            let Some(spellings) = snapshot.spellings_in(line) else {
                return Ok(());
            };
            let [_, shape, binding, outcome, reason] = fields(line)?;
            let proof = Arc::new(Proof {
                run: run.clone(),
                outcome: outcome.parse()?,
                reason: (!reason.is_empty()).then(|| reason.to_owned()),
                binding: binding.to_owned(),
                outdated: false,
            });
            let forms = self.0.of_shape(shape);
            for spelling in spellings {
                forms.insert(spelling, proof.clone());
            }
            Ok(())
        })
    }

    fn write(&self, candidates: &[&Form]) -> Vec<File> {
        let lines = lines_by_run(
            candidates,
            |form| form.proof.as_ref().map(|proof| &proof.run),
            |form| Vec::from_iter(form.proof.as_deref().map(rest)),
        );
        vec![(FILE, format!("{HEAD}{lines}"))]
    }

    fn absorb(&mut self, form: &Form, shape: &str) {
        let Some(proof) = &form.proof else { return };
        let held = self.0.entry(form, shape).or_insert_with(|| proof.clone());
        if proof.run.date >= held.run.date || proof.outcome == Outcome::Failed {
            *held = proof.clone();
        }
    }

    fn lend_to(&self, mut isa: Isa) -> Isa {
        isa.change_forms(|forms| {
            let mut proof_of = self.0.finder();
            set_proofs(forms, |form| proof_of(form).cloned());
        });
        isa
    }
}

/// What follows the shape in a line.
fn rest(proof: &Proof) -> String {
    let reason = one_field(proof.reason.as_deref().unwrap_or_default());
    format!("{}\t{}\t{reason}", proof.binding, proof.outcome)
}
