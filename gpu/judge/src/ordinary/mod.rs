//! The cases of ordinary Rust: `core` code that must give on the GPU what it gives on the CPU.

mod inputs;

use anyhow::{Context, Result, ensure};

use crate::argument::Argument;
use crate::device::{Device, Launch};
use inputs::pairs;
use ptxgen_gpu_bundle::{KernelPath, Outcome};
use ptxgen_gpu_kernels::shared::observer::Observer;
use ptxgen_gpu_kernels::shared::parameters::*;
use ptxgen_gpu_kernels::shared::{
    HELPER_THREADS, Inputs, MOST_WORDS, Report, SHARING_THREADS, groups,
};
use ptxgen_gpu_kernels::{with_groups, with_locks, with_parameters};

const ROW_WORDS: usize = 3 + MOST_WORDS;
const THREADS: usize = 64;
const BLOCKS: usize = 8;

/// Each block runs one thread, and there is a block for every multiprocessor of an H100.
const LOCK_BLOCKS: usize = 132;
/// How often each block takes a lock.
const LOCK_ROUNDS: u32 = 100;

type Group = fn(u128, u128, &mut Observations);

enum Check {
    Group(Inputs, Group),
    Parameters,
    Lock {
        operand: u64,
    },
    SharedArrays,
    /// A kernel of `references.rs`, which must turn ones into the numbers from 1.
    References,
    /// A kernel of `helpers.rs`, which checks itself.
    Helpers {
        takes_table: bool,
    },
}

pub fn kernel_names() -> impl Iterator<Item = String> {
    checks().into_iter().map(|(name, _)| name)
}

/// Each kernel's name, and how it is judged.
fn checks() -> Vec<(String, Check)> {
    let mut checks = vec![
        ("parameters".to_owned(), Check::Parameters),
        ("shared_arrays".to_owned(), Check::SharedArrays),
        ("lock_textbook".to_owned(), Check::Lock { operand: 0 }),
        ("lock_not_inlined".to_owned(), Check::Lock { operand: 0 }),
    ];
    for name in [
        "move_values",
        "shared_arrays",
        "atomics",
        "halves",
        "unrolling",
        "table",
    ] {
        let takes_table = name == "table";
        checks.push((format!("helpers_{name}"), Check::Helpers { takes_table }));
    }
    for name in [
        "scan",
        "scan_in_a_helper",
        "scan_in_place",
        "read_again",
        "exit",
        "exit_in_a_helper",
    ] {
        checks.push((format!("references_{name}"), Check::References));
    }
    macro_rules! add_groups {
        ($($name:ident: $inputs:ident;)*) => {
            $(
                let check = Check::Group(Inputs::$inputs, groups::$name);
                checks.push((stringify!($name).to_owned(), check));
            )*
        };
    }
    macro_rules! add_locks {
        ($([$name:ident $atomic:ident])*; [$(($operation:ident $operand:literal))*]) => {
            for name in [$(stringify!($name)),*] {
                $(
                    let kernel = format!("{name}_{}", stringify!($operation));
                    checks.push((kernel, Check::Lock { operand: $operand }));
                )*
            }
        };
    }
    with_groups!(add_groups);
    with_locks!(add_locks);
    checks
}

pub(crate) fn judge(kernel: &KernelPath, device: &mut dyn Device) -> Result<Outcome> {
    let found = checks().into_iter().find(|(name, _)| *name == kernel.name);
    match found.context("the bundle is from another ptxgen")?.1 {
        Check::Group(inputs, group) => compare_group(kernel, device, inputs, group)?,
        Check::Parameters => compare_parameters(kernel, device)?,
        Check::Lock { operand } => {
            let arguments = &[Argument::of(&operand), Argument::of(&LOCK_ROUNDS)];
            let launch = Launch {
                blocks: LOCK_BLOCKS,
                arguments,
                ..Launch::ONE_THREAD
            };
            let mut memory = [0u32; 128];
            device.launch_plain(kernel, &launch, bytemuck::cast_slice_mut(&mut memory))?;
            let expected = LOCK_BLOCKS as u32 * LOCK_ROUNDS;
            ensure!(
                memory[0] == expected,
                "the lock let the counter reach {}, not {expected}",
                memory[0]
            );
        }
        Check::Helpers { takes_table } => run_helpers(kernel, device, takes_table)?,
        Check::References => {
            let mut words = [1u32; SHARING_THREADS];
            let launch = Launch {
                threads: SHARING_THREADS,
                repeats_buffer: true,
                ..Launch::ONE_THREAD
            };
            device.launch_plain(kernel, &launch, bytemuck::cast_slice_mut(&mut words))?;
            let wrong = words
                .iter()
                .zip(1..)
                .filter(|(word, number)| *word != number)
                .count();
            ensure!(wrong == 0, "{wrong} of {SHARING_THREADS} words are wrong");
        }
        Check::SharedArrays => {
            let mut memory = [0u32; 3];
            let launch = Launch {
                shared_bytes: 128,
                ..Launch::ONE_THREAD
            };
            device.launch_plain(kernel, &launch, bytemuck::cast_slice_mut(&mut memory))?;
            ensure!(
                memory == [111, 222, 333],
                "the arrays overlap, and hold {memory:?}"
            );
        }
    }
    Ok(Outcome::Validated)
}

fn run_helpers(kernel: &KernelPath, device: &mut dyn Device, takes_table: bool) -> Result<()> {
    let table: [u16; HELPER_THREADS] = std::array::from_fn(|index| 3 * index as u16 + 1);
    let table = [Argument::of(&table)];
    let launch = Launch {
        threads: HELPER_THREADS,
        arguments: if takes_table { &table } else { &[] },
        ..Launch::ONE_THREAD
    };
    let mut memory = [0u32; 1024];
    device.launch_plain(kernel, &launch, bytemuck::cast_slice_mut(&mut memory))?;
    let report = Report {
        failed_line: memory[0],
        has_checked: memory[1],
    };
    ensure!(report.has_checked == 1, "the kernel checked nothing");
    ensure!(
        report.failed_line == 0,
        "the check at line {} of helpers.rs failed",
        report.failed_line
    );
    Ok(())
}

#[derive(Default)]
struct Observations {
    words: Vec<(&'static str, u128)>,
    cell: u128,
}

impl Observer for Observations {
    fn word(&mut self, expression: &'static str, bits: u128) {
        self.words.push((expression, bits));
    }

    fn cell(&mut self) -> *mut u128 {
        &raw mut self.cell
    }
}

/// The first difference in each word of a row, by the word's place.
#[derive(Default)]
struct Differences(std::collections::BTreeMap<usize, String>);

impl Differences {
    fn note(&mut self, expected: &Observations, row: &[u128]) {
        for (place, (&(expression, cpu), &gpu)) in expected.words.iter().zip(&row[3..]).enumerate()
        {
            if cpu != gpu {
                let (a, b) = (row[0], row[1]);
                let describe = || {
                    format!(
                        "`{expression}` of {a:#x} and {b:#x} is {gpu:#x}, and on the CPU {cpu:#x}"
                    )
                };
                self.0.entry(place).or_insert_with(describe);
            }
        }
    }

    fn into_result(self) -> Result<()> {
        ensure!(
            self.0.is_empty(),
            "{}",
            self.0.into_values().collect::<Vec<_>>().join("; ")
        );
        Ok(())
    }
}

fn compare_group(
    kernel: &KernelPath,
    device: &mut dyn Device,
    inputs: Inputs,
    group: Group,
) -> Result<()> {
    let mut differences = Differences::default();
    for batch in pairs(inputs).chunks(BLOCKS * THREADS) {
        let mut rows = vec![0u128; BLOCKS * THREADS * ROW_WORDS];
        let mut expected = Vec::new();
        for (&(a, b), row) in batch.iter().zip(rows.chunks_mut(ROW_WORDS)) {
            row[..2].copy_from_slice(&[a, b]);
            let mut observations = Observations::default();
            group(a, b, &mut observations);
            ensure!(
                observations.words.len() <= MOST_WORDS,
                "the group observes more than a row holds"
            );
            expected.push(observations);
        }
        let launch = Launch {
            blocks: BLOCKS,
            threads: THREADS,
            ..Launch::ONE_THREAD
        };
        device.launch_plain(kernel, &launch, bytemuck::cast_slice_mut(&mut rows))?;
        for (observations, row) in expected.iter().zip(rows.chunks(ROW_WORDS)) {
            differences.note(observations, row);
        }
    }
    differences.into_result()
}

fn compare_parameters(kernel: &KernelPath, device: &mut dyn Device) -> Result<()> {
    let mut differences = Differences::default();
    for (bits, _) in pairs(Inputs::Integers).into_iter().step_by(50) {
        let mut row = [0u128; ROW_WORDS];
        row[0] = bits;
        let mut expected = Observations::default();
        macro_rules! run_both {
            ($($name:ident: $type:ty = $value:expr,)*) => {
                $(let $name: $type = $value;)*
                let launch = Launch {
                    arguments: &[$(Argument::of(&$name)),*],
                    ..Launch::ONE_THREAD
                };
                device.launch_plain(kernel, &launch, bytemuck::cast_slice_mut(&mut row))?;
                show(Parameters { $($name),* }, &mut expected);
            };
        }
        with_parameters!(run_both, bits);
        differences.note(&expected, &row);
    }
    differences.into_result()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_group_runs_on_the_cpu_and_always_fills_the_same_words_of_a_row() {
        for (kernel, check) in checks() {
            let Check::Group(inputs, group) = check else {
                continue;
            };
            let lengths = pairs(inputs).into_iter().step_by(7).map(|(a, b)| {
                let mut observations = Observations::default();
                group(a, b, &mut observations);
                observations.words.len()
            });
            let lengths: Vec<usize> = lengths.collect();
            assert!(
                (2..=MOST_WORDS).contains(&lengths[0]),
                "{kernel}: {}",
                lengths[0]
            );
            assert!(
                lengths.iter().all(|&length| length == lengths[0]),
                "{kernel}"
            );
        }
    }

    #[test]
    fn a_difference_names_its_expression_and_its_inputs() {
        let (a, b) = (1e10f32.to_bits().into(), 3f32.to_bits().into());
        let mut expected = Observations::default();
        groups::float_f32(a, b, &mut expected);
        let as_llvm_has_it = |&(expression, bits)| {
            if expression == "a % b" {
                256f32.to_bits().into()
            } else {
                bits
            }
        };
        let row: Vec<u128> = [a, b, 0]
            .into_iter()
            .chain(expected.words.iter().map(as_llvm_has_it))
            .collect();
        let mut differences = Differences::default();
        differences.note(&expected, &row);
        assert_eq!(
            differences.into_result().unwrap_err().to_string(),
            "`a % b` of 0x501502f9 and 0x40400000 is 0x43800000, and on the CPU 0x3f800000"
        );
    }
}
