//! `mma` and `mma.sp`, with the manual's layouts of their fragments.

use anyhow::{Result, ensure};

use super::matrices::{Matrix, place, run_of, spread, without_negative_zeros};
use crate::reference::form::Form;
use crate::reference::number::{NumberKind, Type};
use crate::reference::outcomes::no_reference;
use crate::trial::Trial;
use ptxgen_gpu_bundle::Outcome;

pub fn mma(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    let ([m, n, k], &[d_type, a_type, b_type, c_type]) = (form.shape(), &form.types[..]) else {
        return no_reference();
    };
    if form
        .qualifiers
        .iter()
        .any(|qualifier| qualifier.starts_with("kind::"))
    {
        return no_reference();
    }
    trial.prepare(32, 0);
    if k == 4 && a_type.kind == NumberKind::F16 {
        return quad_pairs(form, trial);
    }
    let is_sparse = trial.takes("e");
    let stored = Matrix::random(
        m,
        if is_sparse { k / 2 } else { k },
        a_type,
        &mut trial.random,
    );
    let (b, c) = (
        Matrix::random(n, k, b_type, &mut trial.random),
        Matrix::random(m, n, c_type, &mut trial.random),
    );
    let (metadata, a) = if is_sparse {
        spread(&stored, a_type, &mut trial.random)
    } else {
        (0, stored.clone())
    };
    let part = |matrix: &Matrix, element_type: Type, run: usize, lane: usize| {
        matrix.fragment(element_type, matrix.values.len() / 32, |index| {
            place(matrix.rows, run, lane, index)
        })
    };
    trial.set("a", |lane| part(&stored, a_type, run_of(a_type), lane))?;
    trial.set("b", |lane| part(&b, b_type, run_of(b_type), lane))?;
    trial.set("c", |lane| part(&c, c_type, 2, lane))?;
    trial.offer("e", metadata)?;
    let d = a.product(form, 1, &b, &c);
    run_and_expect(trial, d_type, |lane| part(&d, d_type, 2, lane))
}

pub(super) fn run_and_expect(
    trial: &mut Trial<'_>,
    element_type: Type,
    wanted: impl Fn(usize) -> Vec<u64>,
) -> Result<Outcome> {
    trial.run()?;
    for thread in 0..trial.threads {
        let (got, wanted) = (
            without_negative_zeros(element_type, trial.results(thread)),
            wanted(thread),
        );
        ensure!(
            got == wanted,
            "thread {thread} got {:x?}, not {:x?}",
            &got[..got.len().min(4)],
            &wanted[..wanted.len().min(4)]
        );
    }
    Ok(Outcome::Validated)
}

/// m8n8k4 on f16 is four products, each by four low lanes and four high ones.
fn quad_pairs(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    let by_rows: Vec<bool> = form
        .qualifiers
        .iter()
        .filter(|qualifier| matches!(**qualifier, "row" | "col"))
        .map(|qualifier| *qualifier == "row")
        .collect();
    let sets = [(); 4].map(|()| {
        [4, 4, 8].map(|columns| Matrix::random(8, columns, Type::F16, &mut trial.random))
    });
    let high = |lane: usize| lane / 16 * 4;
    let factor = |which: usize, lane: usize, along_k: bool| {
        let place = |index| {
            if along_k {
                (lane % 4 + high(lane), index)
            } else {
                (index + high(lane), lane % 4)
            }
        };
        sets[lane % 16 / 4][which].fragment(Type::F16, 4, place)
    };
    let sums = |matrix: &Matrix, element_type: Type, lane: usize| {
        matrix.fragment(element_type, 8, |index| match element_type.kind {
            NumberKind::F16 => (lane % 4 + high(lane), index),
            _ => (
                (lane & 1) + (index & 2) + high(lane),
                (index & 4) + (lane & 2) + (index & 1),
            ),
        })
    };
    trial.set("a", |lane| factor(0, lane, by_rows[0]))?;
    trial.set("b", |lane| factor(1, lane, !by_rows[1]))?;
    trial.set("c", |lane| {
        sums(&sets[lane % 16 / 4][2], form.type_at(3), lane)
    })?;
    let products = sets.each_ref().map(|[a, b, c]| a.product(form, 1, b, c));
    run_and_expect(trial, form.type_at(0), |lane| {
        sums(&products[lane % 16 / 4], form.type_at(0), lane)
    })
}
