//! Evaluates the forms that are no matrix products.

use std::borrow::Cow;

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use ptxgen_forms::{Operation, WARP_SIZE};
use ptxgen_isa_model::{Form, Target};
use ptxgen_meaning::trust::Evidence;

use super::answer::{Bits, Evaluation, Holders, Output};
use super::candidate::{self, Candidate, Candidates};
use super::request::Value;
use super::statement::Modifiers;
use super::value::Given;
use crate::mistake::Mistake;

pub(super) fn evaluate(
    candidates: &Candidates,
    values: &[Value],
    target: Option<Target>,
) -> Result<Evaluation> {
    let (candidate, values) = choose(candidates, values, target)?;
    run(candidate, &values, target).map_err(|error| anyhow!("{error:#}{}", candidate.operands()))
}

/// Finds the first form that has an input for each value. The commas tell apart the forms of `mov`.
pub(super) fn choose<'c, 'v>(
    candidates: &'c Candidates,
    values: &'v [Value],
    target: Option<Target>,
) -> Result<(&'c Candidate, Cow<'v, [Value]>)> {
    let mut fitting = Vec::new();
    for candidate in candidates.iter() {
        let values = with_braces_opened(candidate, values);
        if values.len() == candidate.operation.inputs().len() {
            fitting.push((candidate, values));
        }
    }
    let by_commas = fitting.iter().position(|(candidate, values)| {
        let registers = candidate.operation.inputs().iter().map(|it| it.registers);
        registers.eq(values.iter().map(count_of_numbers))
    });
    let Some((candidate, values)) = fitting.into_iter().nth(by_commas.unwrap_or(0)) else {
        let counts = candidates.iter().map(|it| it.operation.inputs().len());
        let counts = counts.sorted().dedup().collect_vec();
        bail!(Mistake::WrongKind(format!(
            "`{}` takes {} {}, not {}{}",
            candidates.first_form().spelling,
            counts.iter().join(" or "),
            if counts == [1] { "value" } else { "values" },
            values.len(),
            candidates.operands()
        )));
    };
    candidate::check_target(&candidate.form, target)?;
    Ok((candidate, values))
}

pub(super) fn threads_of(candidate: &Candidate) -> usize {
    if candidate.operation.is_warp_wide() {
        WARP_SIZE
    } else {
        1
    }
}

fn count_of_numbers(value: &Value) -> usize {
    match value {
        Value::Text(text) => text.split(',').count(),
        Value::Numbers(numbers) => numbers.len(),
        Value::Matrix(matrix) => matrix.elements.len(),
        Value::Array(_) => 1,
    }
}

/// The values, with one for each operand of `{a, b, e, f}` if one value with commas stands for them all.
fn with_braces_opened<'v>(candidate: &Candidate, values: &'v [Value]) -> Cow<'v, [Value]> {
    let arrangement = &candidate.form.signature.arrangement;
    let is_short = values.len() < candidate.operation.inputs().len();
    let Some((first, rest)) = values.split_first() else {
        return Cow::Borrowed(values);
    };
    if !is_short || !arrangement.starts_with("#, {#, ") {
        return Cow::Borrowed(values);
    }
    let mut opened: Vec<Value> = match first {
        Value::Text(text) => text.split(',').map(Value::from).collect(),
        Value::Numbers(numbers) => numbers.iter().cloned().map(Value::from).collect(),
        Value::Matrix(_) | Value::Array(_) => return Cow::Borrowed(values),
    };
    opened.extend_from_slice(rest);
    Cow::Owned(opened)
}

fn run(candidate: &Candidate, values: &[Value], target: Option<Target>) -> Result<Evaluation> {
    let form = &candidate.form;
    let threads = threads_of(candidate);
    let mut modifiers = candidate.modifiers.clone();
    let mut columns = Vec::new();
    for (port, value) in candidate.operation.inputs().iter().zip(values) {
        let place = candidate.place_of(port);
        let mut read = || {
            let given = Given::read(value, port)?;
            let operand = place.map(|place| &form.signature.operands[place]);
            columns.extend(given.columns(port, operand, threads)?);
            add_modifiers(given.modifiers, place.map(|place| &mut modifiers[place]))
        };
        read().with_context(|| format!("operand {}", port.name))?;
    }
    check_required_selectors(form, &modifiers)?;

    let modified;
    let operation = if modifiers == candidate.modifiers {
        &candidate.operation
    } else {
        modified = candidate::decode(form, &modifiers)?;
        &modified
    };
    let columns = columns.iter().map(Vec::as_slice).collect_vec();
    let mut evaluation = Evaluation {
        spelling: form.spelling.to_string(),
        results: outputs(operation, &operation.evaluate_all(&columns)?),
        exact: operation.inexactness().is_none(),
        evidence: Evidence::of_operation(form, operation),
        target: None,
        open: false,
        notes: Vec::from_iter(operation.inexactness().map(str::to_owned)),
    };
    for thread in 0..threads {
        if let Some(remark) = operation.remark(&columns, thread)? {
            evaluation.add_remark(remark);
        }
    }
    if let (Some(target), Some(proof)) = (target, &form.proof)
        && evaluation.evidence == Evidence::Validated
        && target.chip() != proof.run.target.chip()
    {
        let chip = proof.run.target.chip();
        let note = format!("The form was validated on {chip}, and not on {target}.");
        evaluation.notes.push(note);
    }
    Ok(evaluation)
}

/// Adds the selector and the sign of a value to those that the statement gives its operand.
pub(super) fn add_modifiers(of_value: Modifiers, of_operand: Option<&mut Modifiers>) -> Result<()> {
    if of_value == Modifiers::default() {
        return Ok(());
    }
    let of_operand = of_operand.context("a carry has no selector and no sign")?;
    let is_twice = of_value.selector.is_some() && of_operand.selector.is_some()
        || of_value.sign.is_some() && of_operand.sign.is_some();
    ensure!(
        !is_twice,
        "give its selector and its sign in the statement or with the value, and not in both"
    );
    of_operand.selector = of_value.selector.or(of_operand.selector.take());
    of_operand.sign = of_value.sign.or(of_operand.sign);
    Ok(())
}

pub(super) fn check_required_selectors(form: &Form, modifiers: &[Modifiers]) -> Result<()> {
    for (operand, modifiers) in form.signature.operands.iter().zip(modifiers) {
        if let Some(selector) = &operand.selector
            && let Some(example) = selector.values.first()
            && selector.required
            && modifiers.selector.is_none()
        {
            let name = &operand.name;
            let names = form.signature.names();
            bail!(
                "with these operands {name} needs a selector; give it in a statement, such as '{} {}'",
                form.spelling,
                names.replacen(name, &format!("{name}{example}"), 1)
            );
        }
    }
    Ok(())
}

/// `columns` has a column for each word of the results, with an entry for each thread.
fn outputs(operation: &Operation, columns: &[Vec<u64>]) -> Vec<Output> {
    let (holders, threads) = if operation.is_warp_wide() {
        (Holders::Warp, WARP_SIZE)
    } else {
        (Holders::Thread, 1)
    };
    let mut outputs = Vec::new();
    let mut rest = columns;
    for port in operation.results() {
        let (of_port, later) = rest.split_at(port.words());
        rest = later;
        let bits_of = |thread: usize| {
            let words = of_port.iter().map(|column| column[thread]).collect_vec();
            Bits::of_words(port, &words)
        };
        outputs.push(Output {
            name: port.name,
            holders,
            registers: (0..threads).map(bits_of).collect(),
        });
    }
    outputs
}
