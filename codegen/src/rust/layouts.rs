//! The contexts of `ptx::layout` and of the descriptor builders.

use std::collections::BTreeMap;

use itertools::Itertools;
use ptxgen_isa_model::descriptor::{DESCRIPTORS, Field, Kind, Value as FieldValue};
use ptxgen_isa_model::fragment::{Fragment, FragmentEvidence};
use ptxgen_isa_model::{Form, Isa};
use serde_json::{Map, Value, json};

use super::upper_camel;

/// Each distinct layout, with the plainest form among those that have the best evidence for it.
pub(super) fn layouts(isa: &Isa) -> Value {
    let mut uses: BTreeMap<&str, Vec<Use<'_>>> = BTreeMap::new();
    for form in &isa.forms {
        let Some(fragments) = &form.fragments else {
            continue;
        };
        for (operand, fragment) in &fragments.operands {
            let evidence = fragments.evidence();
            uses.entry(&fragment.name).or_default().push(Use {
                form,
                operand,
                fragment,
                evidence,
            });
        }
    }
    let best = uses.values().filter_map(|uses| {
        uses.iter().min_by_key(|it| {
            (
                std::cmp::Reverse(it.evidence),
                it.form.spelling.as_str().len(),
            )
        })
    });
    let layouts = best.map(|it| {
        json!({ "fragment": it.fragment, "spelling": it.form.spelling, "operand": it.operand, "evidence": it.evidence })
    });
    json!({ "layouts": layouts.collect_vec() })
}

struct Use<'a> {
    form: &'a Form,
    operand: &'a str,
    fragment: &'a Fragment,
    evidence: FragmentEvidence,
}

/// The fields of each kind, by the names of both.
pub(super) fn descriptors() -> Value {
    let fields = |kind: &Kind| {
        let fields = kind
            .fields()
            .into_iter()
            .map(|it| (it.name.clone(), field(it)));
        (kind.name.clone(), Value::Object(fields.collect()))
    };
    json!({ "kinds": DESCRIPTORS.kinds.iter().map(fields).collect::<Map<_, _>>() })
}

fn field(field: &Field) -> Value {
    let (mut named, mut numbers) = (Vec::new(), Vec::new());
    for choice in &field.values {
        match &choice.value {
            FieldValue::Named { name, code } => named.push(json!({
                "name": name,
                "variant": upper_camel(name),
                "bits": format!("{:#x}", field.place(*code)),
                "with": choice.with,
            })),
            FieldValue::Numbers { range } => {
                let runs = range.runs().iter();
                numbers.extend(
                    runs.flat_map(|&(first, last, step)| (first..=last).step_by(step as usize)),
                );
            }
        }
    }
    json!({
        "shift": field.positions().next(),
        "mask": format!("{:#x}", field.place(u64::MAX)),
        "unit": field.unit,
        // No number reaches this.
        "limit": field.unit << field.positions().count(),
        "named": named,
        // An offset has too many to list.
        "numbers": (numbers.len() <= 32).then(|| numbers.iter().sorted().join(" | ")),
    })
}
