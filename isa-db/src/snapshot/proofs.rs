//! What GPU runs showed: a line for each run, and then lines for its groups of forms.

use std::sync::Arc;

use itertools::Itertools;

use super::{ByForm, RUNS, Snapshot, SnapshotError, fields, grouped_lines, one_field, unfactor};
use ptxgen_isa_model::{Isa, Proof, Run};

const HEAD: &str = "# Written by `ptxgen snapshot`. A run: the word run, date, device, driver, target.\n\
                    # Then its forms: spellings, shape, hash of the binding, outcome, reason.\n";
const RUN: &str = "run";

pub(super) fn write(isa: &Isa) -> String {
    let proved = isa
        .candidates()
        .filter_map(|form| Some((form, form.proof.as_deref()?)));
    let mut text = HEAD.to_owned();
    for (run, forms) in proved
        .into_group_map_by(|(_, proof)| &*proof.run)
        .into_iter()
        .sorted_by_key(|&(run, _)| run)
    {
        let Run {
            date,
            device,
            driver,
            target,
        } = run;
        text += &format!(
            "{RUN}\t{}\t{}\t{}\t{target}\n",
            one_field(date),
            one_field(device),
            one_field(driver)
        );
        text += &grouped_lines(forms.into_iter().map(
            |(
                form,
                Proof {
                    binding,
                    outcome,
                    reason,
                    ..
                },
            )| {
                (
                    form,
                    format!(
                        "{binding}\t{outcome}\t{}",
                        one_field(reason.as_deref().unwrap_or_default())
                    ),
                )
            },
        ));
    }
    text
}

pub(super) fn read(snapshot: &Snapshot<'_>) -> Result<ByForm<Arc<Proof>>, SnapshotError> {
    let mut proofs: ByForm<Arc<Proof>> = ByForm::default();
    let mut latest = None;
    snapshot.each_line(RUNS, |line| {
        match fields(line)? {
            [RUN, date, device, driver, target] => {
                let (date, device, driver) = (date.into(), device.into(), driver.into());
                latest = Some(Arc::new(Run {
                    date,
                    device,
                    driver,
                    target: target.parse()?,
                }));
            }
            [spellings, shape, binding, outcome, reason] => {
                let proof = Arc::new(Proof {
                    run: latest.clone().ok_or("no run stands above it")?,
                    outcome: outcome.parse()?,
                    reason: (!reason.is_empty()).then(|| reason.to_owned()),
                    binding: binding.to_owned(),
                    outdated: false,
                });
                let forms = unfactor(spellings)
                    .into_iter()
                    .map(|spelling| (spelling, proof.clone()));
                proofs.entry(shape.to_owned()).or_default().extend(forms);
            }
        }
        Ok(())
    })?;
    Ok(proofs)
}
