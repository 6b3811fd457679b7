//! Reductions, scans and `Vector`, on the runner with its hazards, against plain loops.

mod operators;

use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard};

use ptxgen_forms::number::Format;

use crate::crate_with_features;
use crate::examples::example::{Example, floats};
use crate::support::*;
use operators::{Affine, Case, RESULTS, Segment};

/// The launches share a folder, so one test uses it at a time. The crate has no feature of `ptx`.
static KERNELS: LazyLock<Mutex<Example>> = LazyLock::new(|| {
    let (kernels, operators) = (include_str!("kernels.rs"), include_str!("operators.rs"));
    let source = format!("{kernels}\nmod operators {{\n{operators}}}");
    let folder = crate_with_features("collectives", &root().join("generated/ptx"), &[], &source);
    Mutex::new(Example::of_crate(&folder, &[]))
});

/// A second round shows a race with the first.
const ROUNDS: usize = 2;

fn kernels() -> MutexGuard<'static, Example> {
    KERNELS.lock().unwrap_or_else(|failed| failed.into_inner())
}

/// For each thread, the values up to its own combined.
fn prefixes<T: Copy>(values: &[T], combine: impl Fn(T, T) -> T) -> Vec<T> {
    let mut prefixes = vec![values[0]];
    for &value in &values[1..] {
        prefixes.push(combine(prefixes[prefixes.len() - 1], value));
    }
    prefixes
}

fn expect_operator<T: Case>(words: &[u64], results: &mut [Vec<u64>]) {
    let mut values = Vec::from_iter(words.iter().map(|&word| T::from_word(word)));
    let inclusive = prefixes(&values, T::then);
    let total = inclusive[words.len() - 1];
    values.insert(0, T::from_word(0x1234_5678_9abc_def0));
    let exclusive = prefixes(&values, T::then);
    for (thread, results) in results.iter_mut().enumerate() {
        results.extend([total, inclusive[thread], total, exclusive[thread], total].map(T::to_word));
    }
}

/// `value` makes a thread's number of its word, and `wrap` brings a sum into the range of the kernel's type.
fn expect_number(
    words: &[u64],
    results: &mut [Vec<u64>],
    value: fn(u64) -> i64,
    wrap: fn(u64) -> i64,
) {
    let values = Vec::from_iter(words.iter().map(|&word| value(word)));
    let (least, greatest) = (values.iter().min().unwrap(), values.iter().max().unwrap());
    let sums = prefixes(&values, i64::wrapping_add);
    let total = sums[words.len() - 1];
    for (thread, results) in results.iter_mut().enumerate() {
        let (sum, before) = (sums[thread], sums[thread].wrapping_sub(values[thread]));
        let numbers = [total, *least, *greatest, sum, total, before, total];
        results.extend(numbers.map(|number| wrap(number as u64) as u64));
    }
}

/// The results of each thread of a warp, a group or a block, in the kernel's order.
fn expected(words: &[u64]) -> Vec<Vec<u64>> {
    let mut results = vec![Vec::new(); words.len()];
    expect_operator::<Affine>(words, &mut results);
    expect_operator::<Segment>(words, &mut results);
    expect_operator::<[u8; 3]>(words, &mut results);
    let as_u32 = |word| i64::from(word as u32);
    let as_i8 = |word| i64::from(word as i8);
    let as_i64 = |word| word as i64;
    expect_number(words, &mut results, as_u32, as_u32);
    expect_number(words, &mut results, as_i8, as_i8);
    expect_number(words, &mut results, as_i64, as_i64);
    // The sums of these floats are exact.
    expect_number(words, &mut results, as_i8, as_i64);
    results
}

/// Runs a kernel whose calls combine `lanes` threads, or else the whole block.
fn check(kernel: &str, [x, y, z]: [usize; 3], lanes: Option<usize>) {
    let threads = x * y * z;
    let lanes = lanes.unwrap_or(threads);
    let mut random = fastrand::Rng::with_seed(threads as u64);
    let words = Vec::from_iter((0..ROUNDS * threads).map(|_| random.u64(..)));
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    let kernels = kernels();
    kernels.write("words", &Vec::from_iter(bytes));
    let line = format!(
        "--kernel {kernel} --grid 1 --block {x},{y},{z} --deny race,divergence \
         -- words.npy out=zeros:u64:{}x{RESULTS} {ROUNDS} {lanes}",
        words.len()
    );
    // The runner finds a hazard in any order, so each size has one seed unless the run is exhaustive.
    let out = if exhaustive() {
        kernels.run(&line)
    } else {
        kernels.run_once(threads as u64, &line)
    };
    let got = Vec::from_iter(out.as_chunks().0.iter().copied().map(u64::from_le_bytes));
    let mut of_threads = got.chunks(RESULTS);
    for (index, group) in words.chunks(lanes).enumerate() {
        let sits_out = index % (threads / lanes) % 3 == 2;
        for (lane, mut wanted) in expected(group).into_iter().enumerate() {
            if sits_out {
                wanted.fill(0);
            }
            let got = of_threads.next().unwrap();
            assert_eq!(got, wanted, "group {index}, lane {lane}: {line}");
        }
    }
}

#[test]
fn a_warp_and_its_groups_combine_their_lanes_in_order() {
    check("whole_warp", [16, 8, 1], Some(32));
    check("group_2", [38, 1, 1], Some(2));
    check("group_16", [8, 5, 2], Some(16));
}

#[test]
fn a_block_of_any_size_and_shape_combines_its_threads_in_order() {
    for threads in [1, 2, 31, 32, 33, 96, 993, 1024] {
        check("any_block", [threads, 1, 1], None);
    }
    check("any_block", [10, 7, 1], None);
    check("any_block", [3, 5, 7], None);
}

#[test]
fn a_block_of_a_fixed_size_combines_its_threads_in_order_and_refuses_another_size() {
    check("fixed_72", [6, 4, 3], None);
    check("fixed_256", [256, 1, 1], None);
    check("fixed_1024", [32, 32, 1], None);
    let line = "--kernel fixed_256 --grid 1 --block 128 -- zeros:u64:128 zeros:u64:8192 1 128";
    assert_has(&fails(&mut kernels().command(0, line)), &["[trap]"]);
}

#[test]
fn the_least_and_the_greatest_float_ignore_nans() {
    let mut values = [f64::NAN; 40];
    (values[3], values[17], values[38]) = (-2.5, -7.0, -0.5);
    let kernels = kernels();
    kernels.write_floats("values", Format::F32, &values);
    let out = kernels.run_once(
        0,
        "--kernel extremes --grid 1 --block 40 -- values.npy out=zeros:f32:240",
    );
    assert_eq!(floats(&out, Format::F32), [-7.0, -0.5].repeat(120));
}

#[test]
fn a_vector_of_any_element_has_its_elements_in_the_order_of_memory() {
    let mut random = fastrand::Rng::with_seed(1);
    // With such bytes every float is positive and finite, so it has the order of its bits.
    let bytes = Vec::from_iter((0..3 * 16).map(|_| random.u8(..0x70)));
    let kernels = kernels();
    kernels.write("from", &bytes);
    for (element, size) in VECTOR_ELEMENTS {
        let mut wanted: Vec<u8> = Vec::new();
        for vector in bytes.chunks(16) {
            let first = &vector[..size];
            for element in vector.rchunks(size) {
                let is_greater = element.iter().rev().gt(first.iter().rev());
                wanted.extend(if is_greater { element } else { first });
            }
        }
        let line =
            format!("--kernel vector_{element} --grid 1 --block 3 -- from.npy out=zeros:u8:48");
        assert_eq!(kernels.run_once(0, &line), wanted, "{element}");
    }
}

const VECTOR_ELEMENTS: [(&str, usize); 6] = [
    ("u8", 1),
    ("f16", 2),
    ("bf16", 2),
    ("f32", 4),
    ("u64", 8),
    ("u128", 16),
];

#[test]
fn a_vector_moves_in_one_access_and_a_sum_of_integers_is_one_instruction() {
    let module = kernels().module();
    let cubin = module.with_extension("cubin");
    let machine_code = |kernel: &str| {
        let mut ptxas = Command::new(tool("ptxas"));
        ptxas.args(["-arch=sm_90a", "--entry", kernel, "-o"]);
        succeeds(ptxas.arg(&cubin).arg(&module));
        succeeds(Command::new(tool("nvdisasm")).arg(&cubin))
    };
    for (element, _) in VECTOR_ELEMENTS {
        let code = machine_code(&format!("vector_{element}"));
        let counts = [" LDG", " LDG.E.128", " STG", " STG.E.128", " LDL", " STL"]
            .map(|instruction| code.matches(instruction).count());
        assert_eq!(counts, [1, 1, 1, 1, 0, 0], "{element}");
    }
    let code = machine_code("warp_sum");
    let counts = [" REDUX", " SHFL"].map(|instruction| code.matches(instruction).count());
    assert_eq!(counts, [1, 0]);
}
