//! What a function's documentation says after its statement.

use itertools::{Itertools, MinMaxResult};
use ptxgen_binding::binding::describe_range;
use ptxgen_binding::rust::names;
use ptxgen_isa_model::{Evidence, Form, Manual, Target, describe};
use ptxgen_isa_rules::expand::Written;
use serde::Serialize;

use super::wrapper::Wrapper;
use crate::templates::escape::prose;

/// Each text is one line of Markdown.
#[derive(Debug, Serialize)]
pub(super) struct About {
    summary: Option<String>,
    emulated: Option<String>,
    /// The targets on which it traps. Empty for most.
    traps: String,
    deprecated: bool,
    caveat: Option<String>,
    /// Whether a call gets a warning, since it no longer does what its caller counts on.
    is_misleading: bool,
    floors: String,
    contract: String,
    evidence: Evidence,
    immediates: Vec<String>,
    /// The timing on each chip.
    timings: Vec<String>,
    /// A link to the layout of each operand that has one.
    layouts: Option<String>,
}

impl About {
    pub fn of(wrapper: &Wrapper<'_>, manual: &Manual) -> Self {
        let form = wrapper.form;
        let section = manual.section(form.rule);
        Self {
            summary: section.summary.as_deref().map(prose),
            emulated: emulated(form),
            traps: form.trapping_targets().iter().join(", "),
            deprecated: section.deprecated,
            caveat: wrapper.standing.caveat(),
            is_misleading: wrapper.standing.is_deprecated && wrapper.standing.has_no_effect,
            floors: wrapper.group.gate.in_words.clone(),
            contract: describe::contract(&form.contract),
            evidence: form.evidence(),
            immediates: immediates(wrapper),
            layouts: layouts(form),
            timings: form
                .timing
                .iter()
                .flat_map(|all| all.iter())
                .map(|(chip, timing)| format!("{chip}: {timing}"))
                .collect(),
        }
    }
}

/// The targets that emulate the form slowly, and how many instructions that takes.
fn emulated(form: &Form) -> Option<String> {
    let slow = form.slow_lowerings().into_iter();
    let (targets, counts): (Vec<Target>, Vec<u32>) = slow
        .map(|(target, lowering)| (target, lowering.count))
        .unzip();
    let count = match counts.into_iter().unique().minmax() {
        MinMaxResult::NoElements => return None,
        MinMaxResult::OneElement(only) => only.to_string(),
        MinMaxResult::MinMax(least, most) => format!("{least} to {most}"),
    };
    Some(format!(
        "{}: {count} instructions",
        targets.iter().join(", ")
    ))
}

/// The range of each constant, and then the values that have floors of their own.
fn immediates(wrapper: &Wrapper<'_>) -> Vec<String> {
    let operands = &wrapper.group.binding.operands;
    let mut lines = Vec::new();
    for operand in operands.iter().filter(|it| !it.range.is_empty()) {
        let range = describe_range(&operand.range);
        lines.extend(names::elements(operand).map(|name| format!("`{name}`: {range}")));
    }
    for gated in &wrapper.operand_gates {
        if let Written::Constant(value) = gated.written {
            for name in names::elements(&operands[gated.operand]) {
                let floors = &gated.gate.in_words;
                lines.push(format!("`{name}` = {value} also needs {floors}"));
            }
        }
    }
    lines
}

fn layouts(form: &Form) -> Option<String> {
    let operands = form.fragments.as_ref()?.operands.iter();
    let mut links =
        operands.map(|(operand, it)| format!("[`{operand}`](crate::layout::{})", it.name));
    Some(links.join(", "))
}
