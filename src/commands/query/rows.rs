//! The answer for programs: a row for each form.

use anyhow::Result;
use itertools::Itertools;
use ptxgen::builtin;
use ptxgen_isa_model::{Form, Isa, Standing, Target};
use serde_json::json;

use super::span;
use crate::output::{Format, Rows};

const COLUMNS: &[&str] = &[
    "spelling",
    "operands",
    "shape",
    "instruction",
    "category",
    "deprecated",
    "disposition",
    "evidence",
    "min_version",
    "max_version",
    "removed",
    "targets",
    "lowering",
    "message",
    "latency",
    "throughput",
    "operations",
];

/// The timings are those of `chip`.
pub fn print<'a>(
    forms: impl Iterator<Item = &'a Form>,
    isa: &Isa,
    target: Option<Target>,
    chip: Option<Target>,
    format: Format,
) -> Result<()> {
    let vocabulary = builtin::vocabulary()?;
    let mut rows = Rows::new(format, COLUMNS);
    for form in forms {
        let timing = chip.and_then(|chip| form.timing_on(chip));
        let (section, floor) = (isa.section(form), span(&form.floors, target));
        let last = floor.and_then(|floor| floor.max);
        let lowering = target.and_then(|target| form.lowering.as_ref()?.get(&target));
        rows.push(vec![
            json!(form.spelling),
            json!(form.signature.names()),
            json!(form.signature.shape()),
            json!(section.anchor),
            json!(section.category),
            json!(Standing::of(form, &isa.manual, &vocabulary).is_deprecated),
            json!(form.disposition),
            json!(form.evidence()),
            json!(floor.map(|floor| floor.min)),
            json!(last),
            json!(last.is_some()),
            json!(form.floors.iter().map(|(target, _)| target).collect_vec()),
            json!(lowering.map(|lowering| lowering.class)),
            json!(
                form.verdict
                    .as_ref()
                    .and_then(|verdict| verdict.message.as_ref())
            ),
            json!(timing.and_then(|it| it.latency)),
            json!(timing.and_then(|it| it.throughput)),
            json!(timing.and_then(|it| it.operations)),
        ])?;
    }
    Ok(rows.finish()?)
}
