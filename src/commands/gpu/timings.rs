//! The bundle of microbenchmarks, and its results.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use ptxgen_gpu::bundle::{self, Case, Outcome, Subject};
use ptxgen_gpu::timing::Benchmark;
use ptxgen_isa_model::timing::{Figure, Timing};
use ptxgen_isa_model::{Form, Measurements, Record, Run, Target};
use ptxgen_measure::journal::Journal;
use ptxgen_measure::lower::Lowerer;
use ptxgen_measure::timing::{self, BUFFER, Measure};

use super::bundle::CUBIN;

const FORMS_IN_A_MODULE: usize = 50;

fn subject(form: &Form) -> Subject {
    Subject {
        spelling: form.spelling.to_string(),
        shape: form.signature.shape(),
        ..Subject::default()
    }
}

/// Writes the cubins into `folder`. A benchmark that fails its check is a case that is skipped.
pub fn build(
    notices: &ptxgen::notices::Notices,
    forms: &[&Form],
    target: Target,
    lowerer: &Lowerer<'_>,
    folder: &Path,
) -> Result<Vec<Case>> {
    let pieces = forms.chunks(FORMS_IN_A_MODULE).enumerate().collect_vec();
    let progress = |stage, done, total| notices.step(stage, done, total);
    let cases =
        Journal::new(None, [""], &progress).stage("building", &pieces, |&(piece, forms)| {
            let built = timing::build(lowerer, forms, target)?;
            let cubin = |index: usize| format!("{piece}-{index}{CUBIN}");
            for index in built.passed.iter().map(|it| it.cubin).unique() {
                bundle::write_compressed(&folder.join(cubin(index)), &built.cubins[index])?;
            }
            let case = |form: &Form, measure: Measure| Case {
                subject: subject(form),
                instruction: lowerer.manual.section(form.rule).anchor.clone(),
                benchmark: Some(Benchmark {
                    is_latency: measure == Measure::Latency,
                    buffer_bytes: BUFFER.bytes,
                    clock_bytes: BUFFER.clocks_of_a_loop,
                    ..Benchmark::default()
                }),
                ..Case::default()
            };
            let passed = built.passed.iter().map(|it| {
                let case = case(it.form, it.measure);
                let benchmark = case.benchmark.clone().map(|bare| Benchmark {
                    threads: it.threads,
                    statements: it.statements,
                    memory: it.memory.map(|level| level.to_string()),
                    ..bare
                });
                Case {
                    cubin: cubin(it.cubin),
                    kernel: it.kernel.clone(),
                    benchmark,
                    ..case
                }
            });
            let failed = built.failed.iter().map(|(form, measure, why)| Case {
                skip: Some(format!("Its machine code is not what it claims: {why}.")),
                ..case(form, *measure)
            });
            anyhow::Ok(passed.chain(failed).collect_vec())
        })?;
    Ok(cases.concat())
}

/// A record for each form that got a figure, with its timing on the run's chip.
pub fn records(
    forms: &[Form],
    results: &[(Subject, Benchmark, Outcome)],
    run: &Arc<Run>,
) -> Result<Vec<Record>> {
    let mut timings: BTreeMap<(&str, &str), Timing> = BTreeMap::new();
    for (subject, benchmark, outcome) in results {
        let Outcome::Timed(cycles) = *outcome else {
            continue;
        };
        let Ok(figure) = Figure::try_from(benchmark.figure(cycles)) else {
            continue;
        };
        let timing = timings
            .entry((&subject.spelling, &subject.shape))
            .or_insert(Timing {
                latency: None,
                throughput: None,
                operations: None,
                memory: benchmark.memory.as_deref().map(str::parse).transpose()?,
                run: run.clone(),
            });
        if benchmark.is_latency {
            timing.latency = Some(figure)
        } else {
            timing.throughput = Some(figure)
        }
    }

    let mut records = Vec::new();
    for form in forms {
        let Some(mut timing) = timings
            .get(&(form.spelling.as_str(), &form.signature.shape()))
            .cloned()
        else {
            continue;
        };
        let rates = timing.throughput.zip(form.operations());
        timing.operations =
            rates.and_then(|(rate, each)| (f64::from(rate) * f64::from(each)).try_into().ok());
        let measured = Measurements {
            timing: Some(Arc::new([(run.target.chip(), timing)].into())),
            ..Measurements::default()
        };
        records.push(Record::new(form, measured));
    }
    Ok(records)
}
