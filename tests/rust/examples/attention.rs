//! Attention, whose host program needs PyTorch and a GPU.

use ptxgen_forms::number::Format;

use super::example::{Example, assert_near, floats};

/// The reference computes one row in so many. The number is odd, so it meets every place in a fragment.
const ROW_STEP: usize = 5;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The argument for a map of bf16, with the swizzle that the kernel needs.
fn map(buffer: &str, shape: &str, tile: &str) -> String {
    format!("tensormap:{buffer},type=bf16,shape={shape},box={tile},swizzle=128")
}

const DIMENSION: usize = 128;

/// One row of attention's result.
fn attend(query: &[f64], keys: &[f64], values: &[f64], scale: f64) -> [f64; DIMENSION] {
    let (mut sums, mut total) = ([0.0; DIMENSION], 0.0);
    for (key, value) in keys.chunks(DIMENSION).zip(values.chunks(DIMENSION)) {
        let weight = (dot(query, key) * scale).exp();
        total += weight;
        for (sum, value) in sums.iter_mut().zip(value) {
            *sum += weight * value;
        }
    }
    sums.map(|sum| sum / total)
}

/// Runs a kernel on the example's files, which hold `q`, `k` and `v`, and compares its rows with the reference.
fn check(example: &Example, is_causal: bool, length: usize, scale: f64, [q, k, v]: [Vec<f64>; 3]) {
    let heads = q.len() / (length * DIMENSION);
    let shape = format!("{heads}x{length}x{DIMENSION}");
    let inputs = ["q.npy", "k.npy", "v.npy"].map(|file| map(file, &shape, "1x128x64"));
    let output = map(&format!("out=zeros:bf16:{shape}"), &shape, "1x64x64");
    let kernel = if is_causal {
        "causal_attention"
    } else {
        "attention"
    };
    let o = example.run(&format!(
        "--kernel {kernel} --grid 2 --block 384 -- {} {output} {heads} {length} {scale}",
        inputs.join(" ")
    ));
    let o = floats(&o, Format::Bf16);
    for row in (0..heads * length).rev().step_by(ROW_STEP) {
        let first = row / length * length;
        let end = if is_causal { row + 1 } else { first + length };
        let seen = first * DIMENSION..end * DIMENSION;
        let in_row = row * DIMENSION..(row + 1) * DIMENSION;
        let wanted = attend(&q[in_row.clone()], &k[seen.clone()], &v[seen], scale);
        // The weights and the result are each rounded to 8 bits.
        let allowed = wanted.iter().map(|it| it.abs()).fold(0.0, f64::max) / 64.0;
        assert_near(
            &o[in_row],
            &wanted,
            |_| allowed,
            &format!("row {row} of {kernel}"),
        );
    }
}

#[test]
fn attention_is_right_for_lengths_that_leave_a_part_of_a_tile() {
    let mut example = Example::build("attention");
    let cases = [
        (false, 2, 130, 0.125),
        (true, 1, 300, 0.125),
        // A cluster's second block has no queries, and each task is a single step.
        (false, 2, 20, 0.125),
        // Weights overflow unless the kernel raises its references.
        (false, 1, 130, 4.0),
    ];
    for (is_causal, heads, length, scale) in cases {
        let inputs = ["q", "k", "v"]
            .map(|name| example.write_random(name, Format::Bf16, heads * length * DIMENSION));
        check(&example, is_causal, length, scale, inputs);
    }
}

/// The kernel starts with the last tile of keys, which here has only the key with the negative scores.
#[test]
fn attention_gives_no_weight_to_hugely_negative_scores() {
    let mut example = Example::build("attention");
    let length = 129;
    for negative in [-1e30, f64::NEG_INFINITY] {
        let [mut q, mut k, v] = [(); 3].map(|()| example.numbers(length * DIMENSION, 2.0));
        for query in q.chunks_mut(DIMENSION) {
            query[0] = 1.0 + query[0].abs();
        }
        k[(length - 1) * DIMENSION] = negative;
        let inputs = [("q", q), ("k", k), ("v", v)]
            .map(|(name, numbers)| example.write_floats(name, Format::Bf16, &numbers));
        check(&example, false, length, 0.125, inputs);
    }
}
