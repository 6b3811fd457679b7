//! The contexts of `ptx::layout` and of the descriptor builders.

use std::collections::BTreeMap;

use itertools::Itertools;
use ptxgen_binding::rust::names::upper_camel;
use ptxgen_isa_model::descriptor::{
    Choice, DESCRIPTORS, DescriptorKind, Field, Value as FieldValue,
};
use ptxgen_isa_model::fragment::{Fragment, FragmentEvidence};
use ptxgen_isa_model::{Form, Isa};
use serde_json::{Map, Value, json};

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
    let fields = |kind: &DescriptorKind| {
        let fields = kind
            .fields()
            .into_iter()
            .map(|it| (it.name.clone(), field(it)));
        (kind.name.clone(), Value::Object(fields.collect()))
    };
    let products = DESCRIPTORS.kinds.iter().filter(|kind| !kind.has_tiles());
    json!({
        "kinds": DESCRIPTORS.kinds.iter().map(fields).collect::<Map<_, _>>(),
        "rules": products.map(|kind| (kind.name.clone(), rules(kind))).collect::<Map<_, _>>(),
    })
}

/// What a whole descriptor must satisfy, as Rust conditions on `bits`, each with its rule in words.
fn rules(kind: &DescriptorKind) -> Value {
    let fields = kind.fields();
    let mut rules = Vec::new();
    for field in &fields {
        let always = field.values.iter().filter(|choice| choice.with.is_empty());
        let always = always.flat_map(|choice| codes(field, choice)).collect_vec();
        let has_conditions = field.values.iter().any(|choice| !choice.with.is_empty());
        let is_number = matches!(field.values[0].value, FieldValue::Numbers { .. });
        let takes_every_code = always.len() == 1 << field.positions().count();
        // A builder's own `match` already limits a named value.
        if !has_conditions && (!is_number || takes_every_code) {
            continue;
        }
        let condition = |choice: &Choice| {
            let mut parts = vec![holds_one_of(field, codes(field, choice))];
            for other in &fields {
                if let Some(values) = choice.with.get(&other.name) {
                    let allowed = other.values.iter().flat_map(|it| codes(other, it));
                    let allowed = allowed.filter(|(text, _)| values.contains(text));
                    parts.push(holds_one_of(other, allowed.collect()));
                }
            }
            parts.join(" && ")
        };
        let words = |choice: &Choice| match choice.with_in_words() {
            Some(with) => format!("{} with {with}", choice.value.in_words()),
            None => choice.value.in_words(),
        };
        rules.push(json!({
            "ways": field.values.iter().map(condition).collect_vec(),
            "words": format!("{} must be {}", field.name, field.values.iter().map(words).join("; or ")),
        }));
    }
    json!({ "fields": rules, "reserved": format!("{:#x}", kind.reserved()) })
}

/// Each value of a choice, with its code.
fn codes(field: &Field, choice: &Choice) -> Vec<(String, u64)> {
    match &choice.value {
        FieldValue::Named { name, code } => vec![(name.clone(), *code)],
        FieldValue::Numbers { range } => {
            let runs = range.runs().iter();
            runs.flat_map(|&(first, last, step)| (first..=last).step_by(step as usize))
                .map(|number| (number.to_string(), number as u64 / field.unit))
                .collect()
        }
    }
}

fn holds_one_of(field: &Field, codes: Vec<(String, u64)>) -> String {
    let patterns = codes
        .into_iter()
        .map(|(_, code)| field.place(code))
        .unique();
    format!(
        "matches!(bits & {:#x}, {})",
        field.place(u64::MAX),
        patterns.map(|bits| format!("{bits:#x}")).join(" | ")
    )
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
    numbers.sort_unstable();
    numbers.dedup();
    // An offset has too many to list.
    let pattern = if numbers.len() <= 32 {
        Some(numbers.iter().join(" | "))
    } else {
        None
    };
    json!({
        "shift": field.positions().next(),
        "mask": format!("{:#x}", field.place(u64::MAX)),
        "unit": field.unit,
        // No number reaches this.
        "limit": field.unit << field.positions().count(),
        "named": named,
        "numbers": pattern,
    })
}
