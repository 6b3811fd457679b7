//! A whole run, from the cases to the summary, on a device that the CPU plays.

use anyhow::bail;
use ptxgen_gpu_bundle::{KernelPath, Outcome, Results, Subject};
use ptxgen_gpu_judge::device::{Device, Image, Launch, Tensor, Unsupported};
use ptxgen_gpu_kernels::control::{Addresses, Control};

use super::*;
use crate::worker::Identity;

/// A device on which each kernel does to two words what its name says.
#[derive(Default)]
struct Calculator {
    is_broken: bool,
}

impl Device for Calculator {
    fn target(&self) -> &str {
        "sm_90a"
    }

    fn launch(&mut self, case: &Case, _: usize, _: usize, buffer: &mut [u8]) -> Result<()> {
        let operation: fn(u32, u32) -> u32 = match case.kernel.name.as_str() {
            "add" => u32::wrapping_add,
            "subtract" => u32::wrapping_sub,
            "subtract_swapped" => |a, b| b.wrapping_sub(a),
            "refused" => bail!(Unsupported::by_driver()),
            _ => {
                self.is_broken = true;
                bail!("illegal address");
            }
        };
        let control: Control = bytemuck::pod_read_unaligned(&buffer[..size_of::<Control>()]);
        for row in buffer[control.rows as usize..].chunks_mut(8 * control.row_words as usize) {
            let [a, b, ..]: [u64; 5] = bytemuck::pod_read_unaligned(row);
            let result = operation(a as u32, b as u32).into();
            row.copy_from_slice(bytemuck::bytes_of(&[a, b, result, 0, 1]));
        }
        Ok(())
    }

    fn addresses(&mut self, _: &Case) -> Result<Addresses> {
        Ok(Addresses::default())
    }

    fn is_broken(&self) -> bool {
        self.is_broken
    }

    fn launch_plain(&mut self, _: &KernelPath, _: &Launch<'_>, _: &mut [u8]) -> Result<()> {
        bail!(Unsupported::by_driver())
    }

    fn tensor_map(&mut self, _: &Tensor) -> Result<[u8; 128]> {
        bail!(Unsupported::by_driver())
    }

    fn image(&mut self, _: Image, _: &[Vec<u8>]) -> Result<u64> {
        bail!(Unsupported::by_driver())
    }

    fn read_surface(&mut self, _: Image) -> Result<Vec<u8>> {
        bail!(Unsupported::by_driver())
    }
}

/// Runs a planted `sub.s32` on the kernel `planted`, and an `add.s32` on each of `kernels`.
/// Gives the results, the printed text, and whether all was well.
fn run_on_calculator(planted: &str, kernels: &[&str]) -> (Results, String, bool) {
    let case = |kind, spelling: &str, kernel: &str| Case {
        kind,
        subject: Subject {
            spelling: spelling.to_owned(),
            ..Subject::default()
        },
        kernel: KernelPath {
            name: kernel.to_owned(),
            ..KernelPath::default()
        },
        inputs: vec![("a".to_owned(), 1), ("b".to_owned(), 1)],
        result_words: 1,
        statement: format!("{spelling} d a b").parse().unwrap(),
        ..Case::default()
    };
    let mut cases = vec![case(CaseKind::Planted, "sub.s32", planted)];
    cases.extend(
        kernels
            .iter()
            .map(|name| case(CaseKind::Form, "add.s32", name)),
    );

    let (wanted, mut lines) = (Vec::from_iter(0..cases.len()), Vec::new());
    let (mut device, identity) = (Calculator::default(), Identity::default());
    worker::serve((&mut device, &identity), &cases, &[], &wanted, &mut lines).unwrap();
    let lines = str::from_utf8(&lines).unwrap().lines().skip(1);
    let outcomes = lines.map(|line| serde_json::from_str(line).unwrap());

    let (suite, mut text) = (
        Suite {
            cases,
            ..Suite::default()
        },
        Vec::new(),
    );
    let results = report::collect(&suite, identity, outcomes.enumerate(), &mut text).unwrap();
    let is_well = report::summarise(&results, Duration::ZERO, Path::new("r"), &mut text).unwrap();
    (results, String::from_utf8(text).unwrap(), is_well)
}

#[test]
fn a_run_passes_on_a_device_that_is_right() {
    let (_, text, is_well) = run_on_calculator("subtract_swapped", &["add"]);
    assert!(is_well, "{text}");
    assert!(
        text.contains("1 validated") && text.contains("errors were caught"),
        "{text}"
    );
}

#[test]
fn a_wrong_result_a_refusal_and_a_fault_are_told_apart() {
    let kernels = ["subtract", "refused", "faults"];
    let (results, text, is_well) = run_on_calculator("subtract_swapped", &kernels);
    let outcomes = Vec::from_iter(results.cases.into_iter().map(|(_, outcome)| outcome));
    assert!(
        matches!(
            outcomes[..],
            [Outcome::Mismatch(_), Outcome::Skipped(_), Outcome::Fault(_)]
        ),
        "{outcomes:?}"
    );
    assert!(!is_well && text.contains("1 skipped, 2 failed"), "{text}");
}

#[test]
fn a_run_that_misses_its_planted_error_fails() {
    let (results, text, is_well) = run_on_calculator("subtract", &["add"]);
    assert!(!is_well && !results.is_trustworthy());
    assert!(
        text.contains("sub.s32: its planted error gave Validated"),
        "{text}"
    );
}
