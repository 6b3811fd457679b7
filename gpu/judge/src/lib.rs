//! Runs the cases of the GPU suite on a [`Device`], and checks them against references on the CPU.
//!
//! This crate knows nothing of the database or of the generator. A reference sees a case's spelling and the manual's
//! names for its operands, and decides what to put in and what must come out. For a form that computes registers from
//! registers, the reference is the crate of semantics, which sees no more than that.

pub mod argument;
pub mod device;
pub mod layouts;
pub mod ordinary;
mod reference;
mod timing;
mod trial;
pub mod values;

use ptxgen_gpu_bundle::{Case, CaseKind, Outcome, Tile, ValueChecks};

use device::{Device, Unsupported};
pub use reference::matrix::sample as product_sample;

/// Runs one of a bundle's `cases`. A case of `wmma` calls others of them too.
pub fn judge(case: &Case, cases: &[Case], tiles: &[Tile], device: &mut dyn Device) -> Outcome {
    if let Some(why) = &case.skip {
        return Outcome::Skipped(why.clone());
    }
    let judged = match &case.kind {
        CaseKind::Form | CaseKind::Planted => reference::judge(case, cases, device),
        CaseKind::Layouts(_) | CaseKind::PlantedLayouts(_) => {
            layouts::judge(case, cases, tiles, device)
        }
        CaseKind::Values(checks) => values::judge_statement(case, checks, device),
        CaseKind::PlantedValues => values::judge_statement(case, &ValueChecks::default(), device),
        CaseKind::Ordinary => ordinary::judge(&case.kernel, device),
        CaseKind::Benchmark(benchmark) => timing::measure(&case.kernel, benchmark, device),
    };
    match judged {
        Ok(outcome) => outcome,
        Err(error) if error.is::<Unsupported>() => Outcome::Skipped(error.to_string()),
        Err(error) if device.is_broken() => Outcome::Fault(format!("{error:#}")),
        Err(error) => Outcome::Mismatch(format!("{error:#}")),
    }
}
