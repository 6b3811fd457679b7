//! Every example but `tcgen05` runs on the CPU at a small size. The tolerances are those of its host program.

pub mod example;
mod math;
mod products;

use ptxgen_forms::number::Format;

use crate::support::*;
use example::{Example, assert_near, floats};

#[test]
fn vector_add_gives_every_sum() {
    let mut example = Example::build("vector-add");
    let [a, b] = ["a", "b"].map(|name| example.write_random(name, Format::F32, 1003));
    let sums = example.run("--grid 4 --block 256 -- a.npy b.npy out=zeros:f32:1003 1003");
    let wanted = a
        .iter()
        .zip(b)
        .map(|(&a, b)| f64::from(a as f32 + b as f32));
    assert_eq!(floats(&sums, Format::F32), Vec::from_iter(wanted));
}

#[test]
fn reduction_gives_the_total_and_prints_its_line() {
    let example = Example::build("reduction");
    let values = (0..5011u32).map(|index| index * index % 500);
    let bytes = values.clone().flat_map(u32::to_le_bytes);
    example.write("values", &Vec::from_iter(bytes));
    let line = "--grid 3 --block 256 -- values.npy 5011 out=zeros:u32:1";
    assert_eq!(example.run(line), values.sum::<u32>().to_le_bytes());
    assert_eq!(
        succeeds(&mut example.command(0, line)),
        "3 blocks of 256 threads share 5011 values\n"
    );
}

#[test]
fn filter_weighs_its_inputs_by_constant_memory() {
    let mut example = Example::build("filter");
    let weights = example.write_random("weights", Format::F32, 23);
    let inputs = example.write_random("inputs", Format::F32, 300 + 22);
    let outputs = example.run(
        "--grid 2 --block 256 --set WEIGHTS=weights.npy -- inputs.npy out=zeros:f32:300 300 23",
    );
    let weighted = |window: &[f64]| {
        let mut sum = 0.0;
        for (&input, &weight) in window.iter().zip(&weights) {
            sum = (input as f32).mul_add(weight as f32, sum);
        }
        f64::from(sum)
    };
    let wanted = Vec::from_iter(inputs.windows(23).map(weighted));
    assert_eq!(floats(&outputs, Format::F32), wanted);
}

#[test]
fn faults_stops_at_the_lines_that_it_marks() {
    let example = Example::build_with("faults", &["--lineinfo", "--panic-messages"]);
    let source = std::fs::read_to_string(root().join("examples/faults/src/lib.rs")).unwrap();
    let place = |comment: &str| {
        let index = source.lines().position(|line| line.contains(comment));
        format!("lib.rs:{}", index.unwrap() + 1)
    };
    let report = |kernel: &str| {
        let line = format!("--kernel {kernel} --grid 1 --block 32 -- values=zeros:f32:20 20");
        fails(&mut example.command(0, &line))
    };
    let overrun = place("compute-sanitizer names");
    assert_has(
        &report("overrun"),
        &["[out-of-bounds]", "`values`", "thread 20,0,0", &overrun],
    );
    let panic = place("The panic names");
    assert_has(&report("panics"), &["[trap]", "panicked", &panic]);
}

#[test]
fn softmax_and_rms_norm_are_right_in_each_type() {
    const COLUMNS: usize = 1000;
    let mut example = Example::build("softmax");
    // Near zero, f16 has steps of 6e-8.
    for (format, tolerance, floor) in [
        (Format::F32, 2e-6, 0.0),
        (Format::F16, 5e-4, 6e-8),
        (Format::Bf16, 4e-3, 0.0),
    ] {
        let input = example.write_random("input", format, 3 * COLUMNS);
        let weights = example.write_random("weights", format, COLUMNS);
        let (mut softmax, mut rms_norm) = (Vec::new(), Vec::new());
        for row in input.chunks(COLUMNS) {
            let sum: f64 = row.iter().map(|x| x.exp()).sum();
            softmax.extend(row.iter().map(|x| x.exp() / sum));
            let mean = row.iter().map(|x| x * x).sum::<f64>() / COLUMNS as f64;
            let weighted = row.iter().zip(&weights).map(|(x, weight)| x * weight);
            rms_norm.extend(weighted.map(|x| x / (mean + 1e-5).sqrt()));
        }
        let element = format.name();
        for (kernel, rest, wanted) in [
            ("softmax", "", softmax),
            ("rms_norm", "weights.npy 1e-5", rms_norm),
        ] {
            let line = format!(
                "--kernel {kernel}_{element} --grid 3 --block 64 -- input.npy out=zeros:{element}:3x{COLUMNS} {COLUMNS} {rest}"
            );
            let got = floats(&example.run(&line), format);
            assert_near(&got, &wanted, |size| tolerance * size + floor, &line);
        }
    }
}
