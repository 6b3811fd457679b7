//! Takes the results of a run into the database.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use ptxgen::database::Database;
use ptxgen::filters::Filters;
use ptxgen::words::{counted, printable};
use ptxgen_gpu::bundle::{self, Results};
use ptxgen_isa_model::{Form, Isa, LayoutRun, Measurements, Outcome, Proof, Record, Run};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  ptxgen gpu record results.json.gz")]
pub struct Args {
    /// The file that a bundle's `run` wrote
    results: PathBuf,
}

pub fn run(args: &Args, database: &Database) -> Result<()> {
    let wrong = || {
        format!(
            "{} is not what a bundle's `run` writes",
            args.results.display()
        )
    };
    let results: Results =
        serde_json::from_slice(&bundle::read_compressed(&args.results).with_context(wrong)?)
            .with_context(wrong)?;
    ensure!(
        results.is_trustworthy(),
        "this run missed a planted error, so it proves nothing; build the bundle again"
    );
    ensure!(
        !results
            .cases
            .iter()
            .any(|(subject, _)| subject.binding == super::proofs::FROM_CUDA),
        "this run called the C++ headers, and evidence is kept only of the Rust functions; build the bundle without --cpp"
    );
    let Results {
        isa,
        target,
        date,
        device,
        driver,
        cases,
        layouts,
        timings,
        ..
    } = results;
    let run = Arc::new(Run {
        date,
        device,
        driver,
        target: target.parse()?,
    });
    let database = database.writable().at(isa.parse()?);
    let isa = database.load(&Filters::default())?;

    let proofs = proof_records(&isa, &cases, &run);
    let layout_runs = layout_records(&isa.forms, &layouts, &run);
    let timed = super::timings::records(&isa.forms, &timings, &run)?;
    let records = [proofs, layout_runs, timed].concat();
    let stored = database.record(isa.manual.version, &records)?;

    let mut out = crate::output::unstyled();
    for line in summary(&stored, &run, records.len()) {
        writeln!(out, "{line}")?;
    }
    let hidden = foreign_failures(&isa, &run).saturating_sub(foreign_failures(&stored, &run));
    if hidden > 0 {
        let failures = counted(hidden, "failure");
        writeln!(out, "This run replaced {failures} of another kind of GPU.")?;
    }
    writeln!(out, "Wrote {}.", database.path().display())?;
    Ok(out.flush()?)
}

/// How many forms have a failure from another kind of GPU than that of `run`.
fn foreign_failures(isa: &Isa, run: &Run) -> usize {
    let proofs = isa.candidates().filter_map(|form| form.proof.as_deref());
    proofs
        .filter(|proof| proof.outcome == Outcome::Failed && proof.run.device != run.device)
        .count()
}

/// What the database has of `run`, which `offered` so many results.
fn summary(stored: &Isa, run: &Arc<Run>, offered: usize) -> Vec<String> {
    let measured = stored.candidates().map(Measurements::of).collect_vec();
    let proofs = measured.iter().filter_map(|it| it.proof.as_deref());
    let (outdated, current): (Vec<_>, Vec<_>) = proofs
        .filter(|proof| proof.run == *run)
        .partition(|proof| proof.outdated);
    let layout_runs = measured.iter().filter_map(|it| it.layout_run.as_ref());
    let (proved, failed): (Vec<_>, Vec<_>) = layout_runs
        .filter(|it| it.run == *run)
        .partition(|it| it.has_passed);
    let timings = stored
        .forms
        .iter()
        .filter_map(|it| it.timing_on(run.target));
    let timed = timings.filter(|timing| timing.run == *run).count();

    let outcomes = current.iter().map(|proof| proof.outcome).sorted().rev();
    let mut tally = outcomes
        .dedup_with_count()
        .map(|(count, outcome)| format!("{count} {outcome}"))
        .collect_vec();
    if timed > 0 {
        tally.push(format!("{} timed", counted(timed, "form")));
    }
    for (count, outcome) in [(proved.len(), "proved"), (failed.len(), "failed")] {
        if count > 0 {
            tally.push(format!(
                "the layouts of {} {outcome}",
                counted(count, "form")
            ));
        }
    }
    if tally.is_empty() {
        tally.push("no result counts".to_owned());
    }
    let (device, date) = (printable(&run.device), printable(&run.date));
    let mut lines = vec![format!("{device} on {date}: {}.", tally.join(", "))];
    if !outdated.is_empty() {
        lines.push(format!(
            "The bindings of {} have changed since the bundle was built.",
            counted(outdated.len(), "form")
        ));
    }
    let taken = outdated.len() + current.len() + proved.len() + failed.len() + timed;
    if offered > taken {
        lines.push(format!(
            "{} replaced nothing: a skipped or an outdated result, or one of an earlier run, leaves the stored one.",
            counted(offered - taken, "result")
        ));
    }
    lines
}

/// A record for each form that the run had. If it had a form twice, a failure is what counts.
fn proof_records(
    isa: &Isa,
    cases: &[(bundle::Subject, bundle::Outcome)],
    run: &Arc<Run>,
) -> Vec<Record> {
    let by_form = cases
        .iter()
        .into_group_map_by(|(it, _)| (it.spelling.as_str(), it.shape.clone()));
    let record = |form: &Form| {
        let cases = by_form.get(&(form.spelling.as_str(), form.signature.shape()))?;
        let proofs = cases
            .iter()
            .map(|(subject, outcome)| proof(run, subject, outcome));
        let telling = proofs.max_by_key(|it| (it.outcome == Outcome::Failed, it.outcome))?;
        let measured = Measurements {
            proof: Some(Arc::new(telling)),
            ..Measurements::default()
        };
        Some(Record::new(form, measured))
    };
    isa.candidates().filter_map(record).collect()
}

fn proof(run: &Arc<Run>, subject: &bundle::Subject, outcome: &bundle::Outcome) -> Proof {
    let (outcome, reason) = match outcome {
        bundle::Outcome::Skipped(why) => (Outcome::Skipped, Some(why)),
        bundle::Outcome::Fault(why) | bundle::Outcome::Mismatch(why) => {
            (Outcome::Failed, Some(why))
        }
        bundle::Outcome::Executes(why) => (Outcome::Executes, Some(why)),
        bundle::Outcome::Validated => (Outcome::Validated, None),
        bundle::Outcome::Timed(_) => (Outcome::Executes, None),
    };
    Proof {
        run: run.clone(),
        outcome,
        reason: reason.cloned(),
        binding: subject.binding.clone(),
        outdated: false,
    }
}

/// A record for each form whose layouts failed a check, or passed every check.
fn layout_records(
    forms: &[Form],
    results: &[(bundle::Subject, bundle::Outcome)],
    run: &Arc<Run>,
) -> Vec<Record> {
    let by_form = results
        .iter()
        .into_group_map_by(|(it, _)| (it.spelling.as_str(), it.shape.clone()));
    let record = |form: &Form| {
        let checks = by_form.get(&(form.spelling.as_str(), form.signature.shape()))?;
        let outcomes = checks
            .iter()
            .map(|(subject, outcome)| proof(run, subject, outcome).outcome)
            .collect_vec();
        let has_passed = outcomes.iter().all(|&it| it == Outcome::Validated);
        if !has_passed && !outcomes.contains(&Outcome::Failed) {
            return None;
        }
        let layout_run = LayoutRun {
            run: run.clone(),
            fingerprint: checks.first()?.0.binding.clone(),
            has_passed,
        };
        let measured = Measurements {
            layout_run: Some(layout_run),
            ..Measurements::default()
        };
        Some(Record::new(form, measured))
    };
    forms.iter().filter_map(record).collect()
}
