//! What a function's documentation says after its statement.

use itertools::Itertools;
use ptxgen_isa_model::{Evidence, Form, LoweringClass, Manual, describe};
use serde::Serialize;

use super::interface::{Interface, Passing};
use super::needs::OperandNeeds;
use crate::templates::escape::prose;

/// The context of `about.md.tera`. Functions with equal ones share a group.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub(super) struct About {
    summary: String,
    emulated: String,
    deprecated: bool,
    floors: String,
    contract: String,
    evidence: Evidence,
    immediates: Vec<String>,
    number: String,
    link: String,
    safety: Vec<String>,
}

impl About {
    pub fn of(
        form: &Form,
        interface: &Interface,
        floors: &str,
        constants: &[OperandNeeds],
        manual: &Manual,
    ) -> Self {
        let section = manual.section(form.rule);
        let lowerings = form.lowering.iter().flat_map(|lowerings| lowerings.iter());
        let emulated = lowerings
            .filter(|(_, lowering)| lowering.class == LoweringClass::Emulated)
            .collect_vec();
        let counts = emulated
            .iter()
            .map(|(_, lowering)| lowering.count)
            .minmax()
            .into_option();
        let targets = || emulated.iter().map(|(target, _)| target).join(", ");
        let own_floors = constants.iter().map(
            |OperandNeeds {
                 parameter,
                 written,
                 needs,
             }| { format!("`{parameter}` = {written} also needs {}", needs.in_words) },
        );
        let constants = interface
            .parameters
            .iter()
            .filter(|parameter| parameter.passing == Passing::Constant);
        let ranges = constants.filter_map(|one| {
            Some((
                &one.name,
                form.signature.operands[one.operand?].range.as_ref()?,
            ))
        });
        Self {
            summary: section.summary.as_deref().map(prose).unwrap_or_default(),
            emulated: match counts {
                None => String::new(),
                Some((least, most)) if least == most => {
                    format!("{}: {least} instructions", targets())
                }
                Some((least, most)) => format!("{}: {least} to {most} instructions", targets()),
            },
            deprecated: section.deprecated,
            floors: floors.to_owned(),
            contract: describe::contract(&form.contract),
            evidence: form.evidence(),
            immediates: ranges
                .map(|(name, range)| format!("`{name}`: {range}"))
                .chain(own_floors)
                .collect(),
            number: section.number.clone(),
            link: manual.link(section),
            safety: form
                .contract
                .safety
                .iter()
                .map(|sentence| prose(sentence))
                .collect(),
        }
    }
}
