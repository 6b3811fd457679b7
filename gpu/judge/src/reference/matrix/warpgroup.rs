//! `wgmma`, with its matrices in shared memory without a swizzle.

use anyhow::{Result, ensure};

use super::matrices::{Matrix, place, run_of, spread};
use super::warp::run_and_expect;
use crate::reference::form::Form;
use crate::reference::number::Type;
use crate::trial::Trial;
use ptxgen_gpu_bundle::Outcome;

/// A core matrix is eight rows of 16 bytes. They follow each other along K.
const CORE: usize = 128;
const B_START: usize = 4096;

pub fn wgmma(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    if !form.has("mma_async") {
        return step(trial);
    }
    let ([m, n, k], [d_type, a_type, b_type]) =
        (form.shape(), [0, 1, 2].map(|place| form.type_at(place)));
    trial.prepare(128, B_START + n * k * b_type.bits as usize / 8);
    let stored = Matrix::random(
        m,
        if form.has("sp") { k / 2 } else { k },
        a_type,
        &mut trial.random,
    );
    let (b, c) = (
        Matrix::random(n, k, b_type, &mut trial.random),
        Matrix::random(m, n, d_type, &mut trial.random),
    );
    let (metadata, a) = if form.has("sp") {
        spread(&stored, a_type, &mut trial.random)
    } else {
        (0, stored.clone())
    };
    let part = |matrix: &Matrix, element_type: Type, run: usize, thread: usize| {
        matrix.fragment(element_type, matrix.values.len() / 128, |index| {
            let (row, column) = place(16, run, thread % 32, index);
            (thread / 32 * 16 + row, column)
        })
    };
    if trial.takes("a") {
        trial.set("a", |thread| part(&stored, a_type, run_of(a_type), thread))?;
    } else {
        let descriptor = lay_out(
            trial,
            &stored,
            a_type,
            0,
            trial.constant("imm_trans_a") == Some(1),
        );
        trial.offer("a_desc", descriptor)?;
    }
    let (descriptor, accumulates) = (
        lay_out(
            trial,
            &b,
            b_type,
            B_START,
            trial.constant("imm_trans_b") == Some(1),
        ),
        trial.random.u8(..4) > 0,
    );
    trial.offer("b_desc", descriptor)?;
    trial.offer("sp_meta", metadata)?;
    trial.offer("scale_d", accumulates.into())?;
    trial.set("d", |thread| part(&c, d_type, 2, thread))?;
    let sign = ["imm_scale_a", "imm_scale_b"]
        .iter()
        .filter_map(|name| trial.constant(name))
        .product::<i64>() as i32;
    let d = a.product(
        form,
        sign,
        &b,
        &if accumulates {
            c
        } else {
            Matrix::new(m, n, |_, _| 0)
        },
    );
    run_and_expect(trial, d_type, |thread| part(&d, d_type, 2, thread))
}

/// Writes a matrix whose rows run along K, and gives its descriptor.
fn lay_out(
    trial: &mut Trial<'_>,
    matrix: &Matrix,
    element_type: Type,
    start: usize,
    transposed: bool,
) -> u64 {
    let across = 128 / element_type.bits as usize;
    let cores = matrix.columns / across;
    matrix.write(
        element_type,
        &mut trial.memory.shared[0][start..],
        |row, column| {
            let within = if transposed {
                column % across * 8 + row % 8
            } else {
                row % 8 * across + column % across
            };
            (row / 8 * cores + column / across) * 8 * across + within
        },
    );
    let field = |bytes: u64| (bytes & 0x3ffff) >> 4;
    field(trial.at.shared[0].in_space + start as u64)
        | field(CORE as u64) << 16
        | field((cores * CORE) as u64) << 32
}

/// The scene of a fence, a commit or a wait multiplies ones by an 8 × 16 matrix, and keeps each
/// thread's first sum.
fn step(trial: &mut Trial<'_>) -> Result<Outcome> {
    trial.prepare(128, 2 * CORE);
    let b = Matrix::new(8, 16, |_, _| trial.random.i32(1..9));
    lay_out(trial, &b, Type::F16, 0, false);
    trial.run()?;
    let sum = |thread: usize| (0..16).map(|k| b.at(thread % 4 * 2, k)).sum::<i32>() as u64;
    ensure!(
        (0..128).all(|thread| trial.received(thread) == sum(thread)),
        "the product was not ready after the wait"
    );
    Ok(Outcome::Validated)
}
