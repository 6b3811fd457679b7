//! What forms cost: a line for each run, and then lines for its groups of forms.

use std::collections::BTreeSet;
use std::sync::Arc;

use ptxgen_isa_model::timing::{Figure, Timing, Timings};
use ptxgen_isa_model::{Form, Isa, Run};

use super::fact::{ByForm, Fact};
use super::runs::{each_line_by_run, run_line};
use super::text::{File, LineResult, Snapshot, SnapshotError, fields, grouped_lines};

pub(super) const FILE: &str = "timings.tsv";
const HEAD: &str = "# Written by `ptxgen snapshot`. A run: the word run, date, device, driver, target.\n\
                    # Then its forms: spellings, shape, latency, throughput, operations, level of memory.\n";

#[derive(Debug, Default)]
pub(super) struct AllTimings(ByForm<Timings>);

fn read_figure(text: &str) -> LineResult<Option<Figure>> {
    if text.is_empty() {
        return Ok(None);
    }
    Ok(Some(text.parse::<f64>()?.try_into()?))
}

impl Fact for AllTimings {
    fn read(&mut self, snapshot: &Snapshot<'_>) -> Result<(), SnapshotError> {
        each_line_by_run(snapshot, FILE, |run, line| {
            let Some(spellings) = snapshot.spellings_in(line) else {
                return Ok(());
            };
            let [_, shape, latency, throughput, operations, memory] = fields(line)?;
            let timing = Timing {
                latency: read_figure(latency)?,
                throughput: read_figure(throughput)?,
                operations: read_figure(operations)?,
                memory: (!memory.is_empty()).then(|| memory.parse()).transpose()?,
                run: run.clone(),
            };
            let forms = self.0.of_shape(shape);
            for spelling in spellings {
                forms
                    .entry(spelling)
                    .or_default()
                    .insert(timing.run.target.chip(), timing.clone());
            }
            Ok(())
        })
    }

    fn write(&self, candidates: &[&Form]) -> Vec<File> {
        let timed = candidates
            .iter()
            .copied()
            .filter(|form| form.timing.is_some());
        let timings = timed
            .clone()
            .flat_map(|form| form.timing.iter().flat_map(|all| all.values()));
        let runs: BTreeSet<&Run> = timings.map(|timing| &*timing.run).collect();
        let mut text = HEAD.to_owned();
        for run in runs {
            text += &run_line(run);
            text += &grouped_lines(timed.clone(), |form| {
                Vec::from_iter(
                    form.timing_on(run.target)
                        .filter(|it| *it.run == *run)
                        .map(rest),
                )
            });
        }
        vec![(FILE, text)]
    }

    fn absorb(&mut self, form: &Form, shape: &str) {
        if let Some(timings) = &form.timing {
            self.0
                .entry(form, shape)
                .or_default()
                .extend(Timings::clone(timings));
        }
    }

    fn lend_to(&self, mut isa: Isa) -> Isa {
        isa.change_forms(|forms| {
            let mut timings_of = self.0.finder();
            for form in forms {
                if let Some(timings) = timings_of(form) {
                    form.timing = Some(Arc::new(timings.clone()));
                }
            }
        });
        isa
    }
}

/// What follows the shape in a line.
fn rest(timing: &Timing) -> String {
    let figures = [timing.latency, timing.throughput, timing.operations];
    let [latency, throughput, operations] =
        figures.map(|it| it.map(|it| it.to_string()).unwrap_or_default());
    format!(
        "{latency}\t{throughput}\t{operations}\t{}",
        timing.memory.map_or("", |it| it.as_str())
    )
}
