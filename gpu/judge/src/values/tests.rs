//! The semantics against a GPU's recorded results, and the checks on a device that the CPU plays.

use anyhow::bail;
use ptxgen_gpu_bundle::{CaseKind, Statement, digest_step};
use ptxgen_gpu_kernels::control::Addresses;

use super::*;
use crate::device::{Image, Tensor, Unsupported};

const RECORDED: &str = include_str!("../../measured/values.tsv");

fn recorded_lines() -> Vec<&'static str> {
    RECORDED.lines().filter(|it| !it.starts_with('#')).collect()
}

#[test]
fn the_semantics_give_what_a_gpu_gave() {
    let lines = recorded_lines();
    assert!(lines.len() > 10_000);
    let failures: Vec<String> = lines
        .par_iter()
        .filter_map(|line| Some(format!("{line}: {}", sample::check_line(line).err()?)))
        .collect();
    assert!(
        failures.is_empty(),
        "{:#?}",
        &failures[..failures.len().min(10)]
    );
}

#[test]
fn recorded_results_do_not_pass_for_those_of_a_neighbouring_form() {
    let lines = recorded_lines();
    for (form, neighbour) in [
        ("fma.rn.f32 ", "fma.rn.ftz.f32 "),
        ("cvt.rz.f16.f32 ", "cvt.rn.f16.f32 "),
    ] {
        let line = lines.iter().find(|line| line.starts_with(form)).unwrap();
        assert!(sample::check_line(&line.replace(form, neighbour)).is_err());
    }
}

/// A device that negates 16 bits, and is wrong for one input.
struct Negator {
    wrong_at: Option<u64>,
}

impl Negator {
    fn of(&self, a: u64) -> u64 {
        u64::from((a as u16).wrapping_neg()) ^ u64::from(self.wrong_at == Some(a))
    }
}

impl Device for Negator {
    fn target(&self) -> &str {
        "sm_90a"
    }

    fn launch_plain(
        &mut self,
        kernel: &KernelPath,
        _: &Launch<'_>,
        buffer: &mut [u8],
    ) -> Result<()> {
        let words: &mut [u64] = bytemuck::cast_slice_mut(buffer);
        if kernel.name == "sweep" {
            words[0] = (0..1 << 16).map(|a| self.of(a)).fold(0, digest_step);
        } else {
            for thread in 0..VALUE_THREADS {
                words[VALUE_THREADS + thread] = self.of(words[thread]);
            }
        }
        Ok(())
    }

    fn launch(&mut self, _: &Case, _: usize, _: usize, _: &mut [u8]) -> Result<()> {
        bail!(Unsupported::by_driver())
    }

    fn addresses(&mut self, _: &Case) -> Result<Addresses> {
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

    fn is_broken(&self) -> bool {
        false
    }
}

#[test]
fn a_sweep_finds_one_wrong_result_that_the_seeded_inputs_miss() {
    let statement: Statement = "neg.s16 d a".parse().unwrap();
    let case = Case {
        kind: CaseKind::Values(ValueChecks {
            is_representative: true,
            sweep: Some(KernelPath {
                name: "sweep".to_owned(),
                ..KernelPath::default()
            }),
        }),
        statement: statement.clone(),
        ..Case::default()
    };
    let judge = |wrong_at| crate::judge(&case, &[], &[], &mut Negator { wrong_at });

    let Outcome::Exact(kept) = judge(None) else {
        panic!("a right device fails");
    };
    assert!(!kept.rows.is_empty() && !kept.runs.is_empty());
    sample::check_line(&sample::write_line(&statement, &kept)).unwrap();

    let seeded = inputs::columns(&statement, &decode(&statement).unwrap(), VALUE_THREADS);
    let missed = (0x9000..).find(|a| !seeded[0].contains(a)).unwrap();
    let outcome = judge(Some(missed));
    assert!(
        matches!(&outcome, Outcome::Mismatch(why) if why.contains(&format!("[{missed:x}] gave"))),
        "{outcome:?}"
    );
}
