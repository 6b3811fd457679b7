//! Compares what a form computes with `ptxgen-forms`, bit for bit.

pub(crate) mod inputs;
mod question;
pub mod sample;
mod sweep;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};
use ptxgen_forms::{Error, Operation};
use ptxgen_gpu_bundle::{Case, KernelPath, Outcome, SWEEP_RUN, Sample, VALUE_THREADS, ValueChecks};
use rayon::prelude::*;

use crate::argument::Argument;
use crate::device::{Device, Launch};
use crate::trial::Trial;
use inputs::Random;
pub use question::decode;
use question::{Question, row};
use sample::DIGESTED_THREADS;
pub use sweep::Sweep;

/// The number of threads that call a wrapper.
const WRAPPER_THREADS: usize = 256;
const THREADS_IN_A_BLOCK: usize = 256;
const KEPT_ROWS: usize = 6;
const KEPT_RUNS: usize = 4;

/// Checks the wrapper of a form that computes registers from registers. Gives `None` for any other form.
pub(crate) fn judge_wrapper(trial: &mut Trial<'_>) -> Result<Option<Outcome>> {
    let statement = &trial.case.statement;
    let operation = match decode(statement) {
        Err(Error::NotComputed) => return Ok(None),
        decoded => decoded?,
    };
    let inputs = inputs::columns(statement, &operation, WRAPPER_THREADS);
    // The scene of `activemask` reads a slot of shared memory in each thread.
    trial.prepare(WRAPPER_THREADS, 16 * WRAPPER_THREADS);
    let mut rest = &inputs[..];
    for port in operation.inputs() {
        let (columns, later) = rest.split_at(port.words());
        let is_constant = statement
            .operands
            .iter()
            .any(|it| it.name == port.name && it.constant.is_some());
        if !is_constant {
            trial.set(port.name, |thread| row(columns, thread))?;
        }
        rest = later;
    }
    trial.run()?;
    let words = operation.result_words();
    ensure!(
        trial.case.result_words == words,
        "the wrapper does not give {words} words"
    );
    if let Some(why) = operation.inexactness() {
        return Ok(Some(Outcome::Executes(why.to_owned())));
    }
    let column = |word: usize| {
        Vec::from_iter((0..WRAPPER_THREADS).map(|thread| trial.results(thread)[word]))
    };
    let got = Vec::from_iter((0..words).map(column));
    Question::new(&operation, &inputs, WRAPPER_THREADS).check(&got)?;
    Ok(Some(Outcome::Validated))
}

/// Checks a statement that is written in PTX, on many more inputs than a wrapper gets.
pub(crate) fn judge_statement(
    case: &Case,
    checks: &ValueChecks,
    device: &mut dyn Device,
) -> Result<Outcome> {
    let operation = decode(&case.statement)?;
    let inputs = inputs::columns(&case.statement, &operation, VALUE_THREADS);
    let got = launch(case, &operation, &inputs, device)?;
    if let Some(why) = operation.inexactness() {
        return Ok(Outcome::Executes(why.to_owned()));
    }
    Question::new(&operation, &inputs, VALUE_THREADS).check(&got)?;

    let sampled = Question::new(&operation, &inputs, DIGESTED_THREADS);
    let mut sample = Sample {
        digest: sampled.digest(&got),
        ..Sample::default()
    };
    if checks.is_representative && !operation.is_warp_wide() {
        let settled = (0..DIGESTED_THREADS).filter(|&thread| sampled.is_settled(thread));
        let rows = settled.map(|thread| [row(&inputs, thread), row(&got, thread)].concat());
        sample.rows = rows.take(KEPT_ROWS).collect();
    }
    if let Some((kernel, sweep)) = checks.sweep.as_ref().zip(Sweep::of(&operation)) {
        sample.runs = check_sweep(case, kernel, (&operation, &sweep), device)?;
    }
    Ok(Outcome::Exact(sample))
}

/// Runs the case on columns of [`VALUE_THREADS`] inputs, and gives the columns of results.
fn launch(
    case: &Case,
    operation: &Operation,
    inputs: &[Vec<u64>],
    device: &mut dyn Device,
) -> Result<Vec<Vec<u64>>> {
    let mut buffer = inputs.concat();
    let results_start = buffer.len();
    // A result that the kernel fails to store must not look like a zero.
    buffer.resize(
        results_start + operation.result_words() * VALUE_THREADS,
        0xbad0_bad0_bad0_bad0,
    );
    let launch = plain_launch(VALUE_THREADS, &[]);
    let arguments = &[Argument::of(&case.index)];
    device.launch_plain(
        &case.kernel,
        &Launch {
            arguments,
            ..launch
        },
        bytemuck::cast_slice_mut(&mut buffer),
    )?;
    Ok(buffer[results_start..]
        .chunks(VALUE_THREADS)
        .map(<[u64]>::to_vec)
        .collect())
}

fn plain_launch(threads: usize, arguments: &[Argument]) -> Launch<'_> {
    Launch {
        blocks: threads / THREADS_IN_A_BLOCK,
        threads: THREADS_IN_A_BLOCK,
        arguments,
        ..Launch::ONE_THREAD
    }
}

/// Checks every input, and gives the GPU's digests of a few runs.
fn check_sweep(
    case: &Case,
    kernel: &KernelPath,
    (operation, sweep): (&Operation, &Sweep<'_>),
    device: &mut dyn Device,
) -> Result<Vec<(usize, u64)>> {
    let mut got = vec![0u64; SWEEP_RUN];
    device.launch_plain(
        kernel,
        &plain_launch(SWEEP_RUN, &[]),
        bytemuck::cast_slice_mut(&mut got),
    )?;
    let wanted: Vec<u64> = (0..sweep.runs())
        .into_par_iter()
        .map(|run| sweep.digest(run))
        .collect::<Result<_>>()?;

    // A run whose digest differs is tried input by input. It may only hold results that are not settled.
    let mut inputs = vec![vec![0; VALUE_THREADS]; operation.input_words()];
    for run in (0..sweep.runs()).filter(|&run| got[run] != wanted[run]) {
        let mut has_unsettled = false;
        for first in (run * SWEEP_RUN..(run + 1) * SWEEP_RUN).step_by(VALUE_THREADS) {
            sweep.fill(first, &mut inputs);
            let question = Question::new(operation, &inputs, VALUE_THREADS);
            question.check(&launch(case, operation, &inputs, device)?)?;
            has_unsettled |= !(0..VALUE_THREADS).all(|thread| question.is_settled(thread));
        }
        ensure!(
            has_unsettled,
            "run {run:x} of the sweep differs, but only within its loop"
        );
    }

    let mut random = Random::seeded_by(&case.statement.spelling);
    let drawn =
        (0..KEPT_RUNS.min(sweep.runs())).map(|_| random.below(sweep.runs() as u32) as usize);
    Ok(drawn
        .filter(|&run| got[run] == wanted[run])
        .map(|run| (run, got[run]))
        .collect())
}
