//! An operand of a form, with the curated rules that speak of it.

use ptxgen_isa_model::Operand;

use super::rules::{OperandRule, Takes};

#[derive(Debug)]
pub(super) struct Expected<'a> {
    pub operand: &'a Operand,
    /// Whether the operand stands first in square brackets.
    pub leads_brackets: bool,
    pub rules: Vec<&'static OperandRule>,
}

impl Expected<'_> {
    pub fn takes(&self, departure: Takes) -> bool {
        self.rules
            .iter()
            .any(|rule| rule.takes.contains(&departure))
    }
}
