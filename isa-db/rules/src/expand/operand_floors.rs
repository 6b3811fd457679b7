//! The constants and selectors that have floors of their own, such as swizzle mode 4 of `tensormap.replace`.

use std::fmt;

use itertools::Itertools;
use ptxgen_isa_model::expr::Candidate;
use ptxgen_isa_model::{Clause, Floors, Form, Manual, Operand, OperandKind, Vocabulary};

use super::documented::documented_floors;

/// A way to write an operand.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Written {
    Constant(i64),
    /// A selector, with its dot.
    Selector(String),
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value) => value.fmt(f),
            Self::Selector(suffix) => suffix.fmt(f),
        }
    }
}

/// What a statement needs besides its form's floors, when one operand is written in one way.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OperandFloors {
    /// The operand's place in the signature.
    pub operand: usize,
    pub written: Written,
    pub floors: Floors,
}

/// The floors that the manual's notes give to some ways of writing a form's operands.
pub fn operand_floors(form: &Form, manual: &Manual, vocabulary: &Vocabulary) -> Vec<OperandFloors> {
    let clauses = &manual.section(form.rule).clauses;
    let mut found = Vec::new();
    for (index, operand) in form.signature.operands.iter().enumerate() {
        if operand.kind() != OperandKind::Constant && operand.selector.is_none() {
            continue;
        }
        let subjects = clauses
            .iter()
            .flat_map(|clause| &clause.when)
            .flat_map(|condition| condition.subjects());
        for (subject, written) in subjects
            .filter_map(|subject| Some((subject, written_as(operand, subject)?)))
            .unique()
        {
            let plain = Candidate::of(form);
            let mut marked = plain.clone();
            match written {
                Written::Constant(_) => marked.operands.push(subject),
                Written::Selector(_) => marked.qualifiers.push(("", subject)),
            }
            let holds = |clause: &Clause, candidate: &Candidate<'_>| {
                clause.when.as_ref().is_some_and(|condition| {
                    condition.holds(candidate, vocabulary).unwrap_or(false)
                })
            };
            let added = clauses
                .iter()
                .filter(|clause| holds(clause, &marked) && !holds(clause, &plain));
            let added = added.cloned().collect_vec();
            if !added.is_empty() {
                let floors = documented_floors(&added, &marked, manual, vocabulary);
                found.push(OperandFloors {
                    operand: index,
                    written,
                    floors,
                });
            }
        }
    }
    found.sort_by_cached_key(|floors| (floors.operand, floors.written.to_string()));
    found
}

/// The way of writing `operand` that a note means by `subject`, if it means one.
fn written_as(operand: &Operand, subject: &str) -> Option<Written> {
    if let Ok(value) = subject.parse() {
        let is_allowed =
            operand.kind() == OperandKind::Constant && operand.range.as_ref()?.contains(value);
        return is_allowed.then_some(Written::Constant(value));
    }
    let suffix = operand
        .selector
        .as_ref()?
        .values
        .iter()
        .find(|suffix| suffix.strip_prefix('.') == Some(subject))?;
    Some(Written::Selector(suffix.clone()))
}
