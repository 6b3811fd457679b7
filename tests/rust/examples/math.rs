//! The functions of `ptx::math`, against the host's in f64.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use ptxgen_forms::number::Format;

use super::example::{Example, assert_near, floats, words};

const THREADS: usize = 256;

/// A kernel's name, the most ulp that its documentation allows, and its reference.
type Function = (&'static str, u64, fn(f64, f64, f64) -> f64);

const SINGLE: [Function; 16] = [
    ("sqrt", 0, |x, _, _| x.sqrt()),
    ("rsqrt", 2, |x, _, _| 1.0 / x.sqrt()),
    ("mul_add", 0, |x, y, z| {
        (x as f32).mul_add(y as f32, z as f32).into()
    }),
    ("floor", 0, |x, _, _| x.floor()),
    ("ceil", 0, |x, _, _| x.ceil()),
    ("trunc", 0, |x, _, _| x.trunc()),
    ("round", 0, |x, _, _| x.round()),
    ("exp", 2, |x, _, _| x.exp()),
    ("exp2", 2, |x, _, _| x.exp2()),
    ("ln", 1, |x, _, _| x.ln()),
    ("log2", 1, |x, _, _| x.log2()),
    ("powf", 4, |x, y, _| x.powf(y)),
    ("sin", 2, |x, _, _| x.sin()),
    ("cos", 2, |x, _, _| x.cos()),
    ("tanh", 2, |x, _, _| x.tanh()),
    ("erf", 2, |x, _, _| erf(x)),
];

const DOUBLE: [Function; 6] = [
    ("sqrt_f64", 0, |x, _, _| x.sqrt()),
    // The reference is rounded twice, which adds 1 ulp to the documented 1.
    ("rsqrt_f64", 2, |x, _, _| 1.0 / x.sqrt()),
    ("mul_add_f64", 0, f64::mul_add),
    ("floor_f64", 0, |x, _, _| x.floor()),
    ("ceil_f64", 0, |x, _, _| x.ceil()),
    ("trunc_f64", 0, |x, _, _| x.trunc()),
];

/// This series has terms of one sign, so nothing cancels.
fn erf(x: f64) -> f64 {
    let (mut term, mut sum) = (x, 0.0);
    for n in 1..200 {
        sum += term;
        term *= 2.0 * x * x / f64::from(2 * n + 1);
    }
    FRAC_2_SQRT_PI * (-x * x).exp() * sum
}

#[test]
fn math_keeps_to_its_documented_errors() {
    let mut example = Example::build("math");
    let numbers = example.numbers(3 * THREADS, 6.0);
    for (format, functions) in [(Format::F32, &SINGLE[..]), (Format::F64, &DOUBLE)] {
        let arguments = example.write_floats("arguments", format, &numbers);
        for (name, most_ulp, reference) in functions {
            let element = format.name();
            let line = format!(
                "--kernel apply_{name} --grid 1 --block {THREADS} -- arguments.npy out=zeros:{element}:{THREADS}"
            );
            let results = example.run_once(0, &line);
            for (got, &[x, y, z]) in words(&results, format).zip(arguments.as_chunks().0) {
                let wanted = format.nearest(reference(x, y, z));
                let is_right = if format.is_nan(wanted) {
                    format.is_nan(got)
                } else {
                    got.abs_diff(wanted) <= *most_ulp
                };
                assert!(
                    is_right,
                    "{name} of {x}, {y}, {z}: {got:#x}, not {wanted:#x}"
                );
            }
        }
    }

    // After one round, a digest is the result's bits.
    let line = "--kernel repeat_gelu --grid 1 --block 32 -- out=zeros:f32:32 1 0.125";
    let gelu = |x: f64| 0.5 * x * (1.0 + erf(x * FRAC_1_SQRT_2));
    let wanted = Vec::from_iter((0..32).map(|thread| gelu(0.25 + f64::from(thread) * 0.125)));
    let got = floats(&example.run_once(0, line), Format::F32);
    assert_near(&got, &wanted, |size| size * 1e-6, "gelu");
}
