//! Microbenchmarks of forms: writes each, compiles it, and keeps it only if its machine code is what it claims.

mod check;
mod job;
mod kernel;
mod plan;
mod shape;

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use ptxgen_gpu_bundle::{Benchmark, Case, CaseKind, KernelPath, Subject, write_compressed};
use ptxgen_isa_model::timing::TIMING_RULES;
use ptxgen_isa_model::{Disposition, Form, Isa, LoweringClass, Target, Vocabulary};
use ptxgen_measure::journal::{Journal, Progress};
use ptxgen_measure::lower::sass::Listing;
use ptxgen_measure::lower::{Lowerer, representatives_among};
use ptxgen_probe::{Header, Module};
use ptxgen_ptxas::Arch;

use job::Job;
use kernel::Writer;
use plan::{Plan, Style};
use shape::Measure;

const FORMS_IN_A_MODULE: usize = 50;

/// The forms to time on a target: the representatives of each instruction, each spelling with its fewest operands.
/// A product has each of its forms.
pub fn timed_forms<'a>(isa: &'a Isa, target: Target, vocabulary: &Vocabulary) -> Vec<&'a Form> {
    let is_wanted = |form: &&Form| {
        form.floors
            .get(target)
            .is_some_and(|floor| floor.max.is_none())
            && form.disposition <= Disposition::Generic
            && TIMING_RULES.skip_reason(form).is_none()
    };
    let chosen = representatives_among(isa.forms.iter().filter(is_wanted), isa, vocabulary);
    let size = |form: &Form| form.signature.operands.len();
    let fewest = chosen
        .iter()
        .map(|form| (&form.spelling, size(form)))
        .into_grouping_map()
        .min();
    let is_plainest = |form: &&Form| form.is_product() || size(form) == fewest[&form.spelling];
    chosen.iter().copied().filter(is_plainest).collect()
}

/// Writes the cubins of the forms' benchmarks into `out`. A benchmark that fails its check is a case that is skipped.
pub fn build(
    lowerer: &Lowerer<'_>,
    forms: &[&Form],
    target: Target,
    out: &Path,
    progress: Progress<'_>,
) -> Result<Vec<Case>> {
    let pieces = forms.chunks(FORMS_IN_A_MODULE).enumerate().collect_vec();
    let cases =
        Journal::new(None, [""], progress).stage("building", &pieces, |&(piece, forms)| {
            build_piece(lowerer, (piece, forms), target, out)
        })?;
    Ok(cases.concat())
}

fn build_piece(
    lowerer: &Lowerer<'_>,
    (piece, forms): (usize, &[&Form]),
    target: Target,
    out: &Path,
) -> Result<Vec<Case>> {
    let Some((header, arch)) = forms.iter().find_map(|form| lowerer.header(form, target)) else {
        return Ok(Vec::new());
    };
    let case = |form: &Form, benchmark: Benchmark| Case {
        kind: CaseKind::Benchmark(benchmark),
        subject: Subject {
            spelling: form.spelling.to_string(),
            shape: form.signature.shape(),
            ..Subject::default()
        },
        instruction: lowerer.manual.section(form.rule).anchor.clone(),
        ..Case::default()
    };
    let failure = |form: &Form, measure: Measure, why: &str| Case {
        skip: Some(format!("Its machine code is not what it claims: {why}.")),
        ..case(form, measure.bare_benchmark())
    };
    let (mut cases, mut failures, mut cubins) = (Vec::new(), Vec::new(), Vec::new());
    let lowerings = lowerer.lower(forms, target)?;
    let mut jobs = Vec::new();
    for (&form, lowered) in forms.iter().zip(&lowerings) {
        let lowered = match lowered {
            Ok(lowered)
                if lowered.lowering.count > 0 && lowered.lowering.class != LoweringClass::Traps =>
            {
                lowered
            }
            Ok(_) => continue,
            Err(why) => {
                failures.push(failure(form, Measure::Throughput, why));
                continue;
            }
        };
        let plan = Plan::new(form);
        let latency = plan.has_latency().then_some(Measure::Latency);
        let throughput = (!plan.needs.is_latency_only).then_some(Measure::Throughput);
        for measure in latency.into_iter().chain(throughput) {
            jobs.push(Job {
                plan: Plan::new(form),
                measure,
                lowered,
                faults: Vec::new(),
            });
        }
    }

    for style in Style::ALL {
        let places = (0..jobs.len())
            .filter(|&place| jobs[place].can_try(style))
            .collect_vec();
        let module = |some: &[&usize]| {
            module(
                header,
                some.iter().map(|&&place| (place, &jobs[place])),
                style,
            )
        };
        let (mut faults, mut passed) = (Vec::new(), Vec::new());
        let refusals =
            lowerer
                .ptxas
                .sift(&places, Arch::Real(arch), module, |accepted, report| {
                    let cubin = report.cubin.unwrap_or_default();
                    let text = lowerer.disassemble(&cubin)?;
                    let listing = Listing::read(&text);
                    let name = format!("{piece}-{}.cubin.gz", cubins.len());
                    for place in accepted.iter().map(|&index| places[index]) {
                        let job = &jobs[place];
                        match job.fault_in(&listing, &kernel_name(place), style) {
                            Some(fault) => faults.push((place, fault)),
                            None => {
                                let kernel = KernelPath {
                                    cubin: name.clone(),
                                    name: kernel_name(place),
                                };
                                cases.push(Case {
                                    kernel,
                                    ..case(job.plan.form, job.benchmark(style))
                                });
                                passed.push(place);
                            }
                        }
                    }
                    cubins.push((name, cubin));
                    Ok(())
                })?;
        let refusals = refusals
            .into_iter()
            .map(|(index, message)| (places[index], format!("ptxas says: {message}")));
        for (place, fault) in faults.into_iter().chain(refusals) {
            jobs[place].faults.push(fault);
        }
        for place in passed.into_iter().sorted().rev() {
            jobs.remove(place);
        }
    }
    for (name, cubin) in cubins {
        if cases.iter().any(|case| case.kernel.cubin == name) {
            write_compressed(&out.join(name), &cubin)?;
        }
    }
    for job in jobs {
        let why = job.faults.iter().unique().join("; or ");
        failures.push(failure(job.plan.form, job.measure, &why));
    }
    Ok([cases, failures].concat())
}

fn kernel_name(place: usize) -> String {
    format!("benchmark{place}")
}

fn module<'a>(
    header: Header,
    jobs: impl Iterator<Item = (usize, &'a Job<'a>)>,
    style: Style,
) -> Module {
    let kernel = |(place, job): (usize, &Job<'_>)| {
        Writer::write(
            &kernel_name(place),
            &job.plan,
            job.measure,
            style,
            job.shape(style),
        )
    };
    Module::of_blocks(header, kernel::DECLARATIONS, jobs.map(kernel))
}
