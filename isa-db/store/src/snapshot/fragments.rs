//! Which layouts GPU runs have proved: a line for each run, and then lines for its groups of forms.

use std::sync::Arc;

use ptxgen_isa_model::{Form, Isa, Run};

use super::fact::{ByForm, Fact};
use super::runs::{each_line_by_run, lines_by_run};
use super::text::{File, Snapshot, SnapshotError, fields};

pub(super) const FILE: &str = "layouts.tsv";
const HEAD: &str = "# Written by `ptxgen snapshot`. A run: the word run, date, device, driver, target.\n\
                    # Then the forms whose layouts it proved: spellings, shape, hash of the layouts.\n";

/// The hash of a form's layouts, and the run that proved them.
#[derive(Debug, Default)]
pub(super) struct FragmentProofs(ByForm<(String, Arc<Run>)>);

fn run_of(form: &Form) -> Option<&Arc<Run>> {
    form.fragments.as_ref()?.validated_by.as_ref()
}

fn has_failed(form: &Form) -> bool {
    let fragments = form.fragments.as_ref();
    fragments.is_some_and(|it| it.failed_in.is_some())
}

impl Fact for FragmentProofs {
    fn read(&mut self, snapshot: &Snapshot<'_>) -> Result<(), SnapshotError> {
        each_line_by_run(snapshot, FILE, |run, line| {
            let Some(spellings) = snapshot.spellings_in(line) else {
                return Ok(());
            };
            let [_, shape, fingerprint] = fields(line)?;
            let proved = |spelling| (spelling, (fingerprint.to_owned(), run.clone()));
            self.0
                .of_shape(shape)
                .extend(spellings.into_iter().map(proved));
            Ok(())
        })
    }

    fn write(&self, candidates: &[&Form]) -> Vec<File> {
        let lines = lines_by_run(candidates, run_of, |form| {
            Vec::from_iter(form.fragments.as_ref().map(|it| it.fingerprint()))
        });
        vec![(FILE, format!("{HEAD}{lines}"))]
    }

    fn absorb(&mut self, form: &Form, shape: &str) {
        if let (Some(fragments), Some(run)) = (&form.fragments, run_of(form)) {
            self.0
                .entry(form, shape)
                .insert_entry((fragments.fingerprint(), run.clone()));
        } else if has_failed(form) {
            self.0.of_shape(shape).remove(form.spelling.as_str());
        }
    }

    fn lend_to(&self, mut isa: Isa) -> Isa {
        isa.change_forms(|forms| {
            let mut proof_of = self.0.finder();
            for form in forms.iter_mut().filter(|form| form.fragments.is_some()) {
                if let Some((fingerprint, run)) = proof_of(form) {
                    form.validate_fragments(fingerprint, run);
                }
            }
        });
        isa
    }
}
