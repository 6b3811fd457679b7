//! The export's tables of fragment layouts.

use std::collections::BTreeMap;

use ptxgen_isa_model::fragment::{Fragment, FragmentEvidence, Fragments, Term};
use serde::Serialize;

use crate::instruction::Table;

/// The layouts of a group's operands.
#[derive(Serialize)]
pub(crate) struct LayoutSet<'a> {
    /// Each operand's place in `layouts`.
    operands: BTreeMap<&'a str, usize>,
    evidence: FragmentEvidence,
    checks: Vec<&'static str>,
    text: String,
}

#[derive(Serialize)]
pub(crate) struct LayoutEntry<'a> {
    #[serde(flatten)]
    fragment: &'a Fragment,
    /// Each formula parsed, under `matrix`, `row`, `column` or the name of a selector's operand.
    terms: BTreeMap<&'a str, &'a [Term]>,
}

impl<'a> LayoutSet<'a> {
    pub fn new(set: &'a Fragments, layouts: &mut Table<'a, Fragment>) -> Self {
        let operands = set
            .operands
            .iter()
            .map(|(name, fragment)| (name.as_str(), layouts.index(fragment)));
        Self {
            operands: operands.collect(),
            evidence: set.evidence(),
            checks: set.checks(),
            text: set.checks_in_words(),
        }
    }
}

impl<'a> LayoutEntry<'a> {
    pub fn new(fragment: &'a Fragment) -> Self {
        let places = [
            ("matrix", &fragment.matrix),
            ("row", &fragment.row),
            ("column", &fragment.column),
        ];
        let selectors = fragment
            .selectors
            .iter()
            .map(|it| (it.operand.as_str(), &it.formula));
        let terms = places
            .into_iter()
            .chain(selectors)
            .map(|(name, formula)| (name, formula.terms()));
        Self {
            fragment,
            terms: terms.collect(),
        }
    }
}
