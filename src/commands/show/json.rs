//! The answer for programs.

use std::collections::BTreeMap;

use itertools::Itertools;
use ptxgen_codegen::rust;
use ptxgen_isa_model::{Floors, Form, Isa, Standing, Target, Version, Vocabulary};
use serde_json::{Value, json};

use super::Relatives;

pub fn answer(
    query: &str,
    forms: &[&Form],
    isa: &Isa,
    relatives: &Relatives<'_>,
    vocabulary: &Vocabulary,
) -> Value {
    let forms = forms
        .iter()
        .map(|form| form_json(form, isa, relatives, vocabulary));
    json!({ "query": query, "forms": forms.collect_vec() })
}

fn form_json(form: &Form, isa: &Isa, relatives: &Relatives<'_>, vocabulary: &Vocabulary) -> Value {
    let standing = Standing::of(form, &isa.manual, vocabulary);
    let section = isa.section(form);
    let last: BTreeMap<_, _> = form
        .floors
        .iter()
        .filter_map(|(target, floor)| Some((target, floor.max?)))
        .collect();
    let nearest = |it: &Form| json!({ "spelling": it.spelling, "shape": it.signature.shape(), "lowering": it.lowering });
    json!({
        "spelling": form.spelling,
        "instruction": section.anchor,
        "disposition": form.disposition,
        "evidence": form.evidence(),
        "operands": form.signature.operands,
        "floors": least_versions(&form.floors),
        "lowering": form.lowering.as_deref().cloned().unwrap_or_default(),
        "nearest_lowering": relatives.for_lowering(form).map(nearest),
        "timing": form.timing.as_deref().cloned().unwrap_or_default(),
        "last_versions": last,
        "documented_floors": least_versions(&form.documented),
        "syntax": form.syntax(),
        "shape": form.signature.shape(),
        "deprecated": standing.is_deprecated,
        "documented": standing.is_documented,
        "caveat": standing.caveat().map(|caveat| format!("This form {caveat}.")),
        "contract": form.contract,
        "reason": form.reason,
        "function": rust::function_path(form),
        "ptxas": form.verdict.as_ref().map(|verdict| &verdict.assembler.release),
        "link": isa.manual.link(section),
    })
}

pub fn least_versions(floors: &Floors) -> BTreeMap<Target, Version> {
    floors
        .iter()
        .map(|(target, floor)| (target, floor.min))
        .collect()
}
