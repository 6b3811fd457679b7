//! What a spelling has in each slot of its rule.

use std::collections::BTreeMap;

use ptxgen_isa_model::{Form, Rule, Slot, Vocabulary};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct SlotValues<'a> {
    /// Each slot's value, without its dot, by the slot's name.
    named: BTreeMap<&'a str, &'a str>,
    /// M, N and perhaps K.
    #[serde(skip_serializing_if = "Option::is_none")]
    shape: Option<Vec<u32>>,
    types: Vec<&'a str>,
}

impl<'a> SlotValues<'a> {
    pub fn of(form: &'a Form, rule: &'a Rule) -> Self {
        let values = fit(form.spelling.as_str(), &rule.grid).unwrap_or_default();
        let filled = rule.grid.iter().zip(values.into_iter().rev()).skip(1);
        let filled = filled.filter(|(slot, value)| !slot.name.is_empty() && !value.is_empty());
        let qualifiers = form.spelling.qualifier_names();
        Self {
            named: filled
                .map(|(slot, value)| (slot.name.as_str(), value.trim_start_matches('.')))
                .collect(),
            shape: form.spelling.matrix_sizes(),
            types: qualifiers
                .filter(|it| Vocabulary::built_in().is_type(it))
                .collect(),
        }
    }
}

/// A value of each slot, from the last, which together spell `text`.
fn fit<'a>(text: &str, slots: &'a [Slot]) -> Option<Vec<&'a str>> {
    let Some((slot, later)) = slots.split_first() else {
        return if text.is_empty() {
            Some(Vec::new())
        } else {
            None
        };
    };
    let starting_with = |value: &'a str| {
        let mut values = fit(text.strip_prefix(value)?, later)?;
        values.push(value);
        Some(values)
    };
    match slot.choices().find_map(starting_with) {
        None if slot.is_optional() => starting_with(""),
        values => values,
    }
}
