//! `data/curated/fragments.toml`, which explains its own keys, and the layouts that it gives a form.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;

use super::formula::Formula;
use super::layout::{Fragment, Fragments, Selector};
use crate::expr::{Candidate, EvalError, Expr, Value};
use crate::{Form, ParseError, Vocabulary};

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FragmentRules {
    #[serde(default)]
    starts: Vec<String>,
    #[serde(default)]
    in_cute: Vec<Expr>,
    layout: Vec<Rule>,
    #[serde(default)]
    paddings: Vec<Padding>,
}

/// Says where an element lies in room that it does not fill.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Padding {
    when: BTreeMap<String, Expr>,
    suffix: String,
    /// How many unused bits are below the element.
    #[serde(default)]
    shift: u32,
    about: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    when: Expr,
    name: String,
    about: String,
    bits: BTreeMap<String, Expr>,
    only_bits: Option<u32>,
    threads: Expr,
    matrices: Option<Expr>,
    rows: Expr,
    columns: Expr,
    elements: Option<Expr>,
    #[serde(default)]
    sizes: BTreeMap<String, Expr>,
    matrix: Option<String>,
    row: String,
    column: String,
    #[serde(default)]
    selectors: BTreeMap<String, String>,
}

#[derive(Debug, thiserror::Error)]
pub enum FragmentError {
    #[error(transparent)]
    Expression(#[from] EvalError),
    #[error(transparent)]
    Formula(#[from] ParseError),
}

/// A form, as expressions see it.
pub struct Subject<'a> {
    pub candidate: Candidate<'a>,
    pub vocabulary: &'a Vocabulary,
}

impl FragmentRules {
    pub const FILE: &str = "fragments.toml";

    /// The result is `None` for a form that has no layouts. One that nobody has reviewed has none.
    pub fn of(
        &self,
        form: &Form,
        vocabulary: &Vocabulary,
    ) -> Result<Option<Fragments>, FragmentError> {
        let spelling = form.spelling.as_str();
        if !form.contract.reviewed || !self.starts.iter().any(|start| spelling.starts_with(start)) {
            return Ok(None);
        }
        let subject = Subject {
            candidate: Candidate::of(form),
            vocabulary,
        };
        let mut operands = Vec::new();
        for &operand in subject.candidate.operands.iter().sorted() {
            if let Some(mut fragment) = self.of_operand(operand, &subject)? {
                if let Some(padding) = self.padding(operand, &subject)? {
                    fragment.name += &padding.suffix;
                    fragment.about = format!("{} {}", fragment.about, padding.about);
                }
                operands.push((operand.to_owned(), Arc::new(fragment)));
            }
        }
        let mut equals_cute = false;
        for condition in &self.in_cute {
            equals_cute |= subject.value(condition)?.is_true();
        }
        Ok((!operands.is_empty()).then_some(Fragments {
            operands,
            equals_cute,
            validated_by: None,
            failed_in: None,
        }))
    }

    /// How many unused bits lie below each element of an operand.
    pub fn shift(&self, operand: &str, subject: &Subject<'_>) -> Result<u32, EvalError> {
        Ok(self.padding(operand, subject)?.map_or(0, |it| it.shift))
    }

    fn padding(&self, operand: &str, subject: &Subject<'_>) -> Result<Option<&Padding>, EvalError> {
        for padding in &self.paddings {
            if let Some(when) = padding.when.get(operand)
                && subject.value(when)?.is_true()
            {
                return Ok(Some(padding));
            }
        }
        Ok(None)
    }

    /// The layout of one operand, if it has any.
    pub fn of_operand(
        &self,
        operand: &str,
        subject: &Subject<'_>,
    ) -> Result<Option<Fragment>, FragmentError> {
        for rule in &self.layout {
            let Some(bits) = rule.bits.get(operand) else {
                continue;
            };
            if !subject.value(&rule.when)?.is_true() {
                continue;
            }
            let bits = subject.size(bits)?;
            if rule.only_bits.is_none_or(|only| only == bits) {
                return rule.apply(subject, bits).map(Some);
            }
        }
        Ok(None)
    }
}

impl Rule {
    fn apply(&self, subject: &Subject<'_>, bits: u32) -> Result<Fragment, FragmentError> {
        let optional = |size: &Option<Expr>| size.as_ref().map(|it| subject.size(it)).transpose();
        let (rows, columns) = (subject.size(&self.rows)?, subject.size(&self.columns)?);
        let (threads, matrices) = (
            subject.size(&self.threads)?,
            optional(&self.matrices)?.unwrap_or(1),
        );
        let elements = optional(&self.elements)?.unwrap_or(matrices * rows * columns / threads);

        let mut sizes = BTreeMap::from([
            ("rows", rows),
            ("columns", columns),
            ("run", (32 / bits).max(1)),
        ]);
        for (name, size) in &self.sizes {
            sizes.insert(name, subject.size(size)?);
        }
        let formula = |text: &str| {
            Formula::parse(text, |name| sizes.get(name).copied())
                .map(|it| it.simplified(threads, elements))
        };
        let mut selectors = Vec::new();
        for (operand, text) in &self.selectors {
            let formula = formula(text)?;
            if subject.candidate.operands.contains(&operand.as_str()) && !formula.is_zero() {
                let operand = operand.clone();
                selectors.push(Selector { operand, formula });
            }
        }
        Ok(Fragment {
            name: subject.fill(&self.name, bits)?,
            matrices,
            rows,
            columns,
            threads,
            elements,
            bits,
            matrix: formula(self.matrix.as_deref().unwrap_or("0"))?,
            row: formula(&self.row)?,
            column: formula(&self.column)?,
            selectors,
            about: subject.fill(&self.about, bits)?,
        })
    }
}

impl Subject<'_> {
    fn value(&self, expression: &Expr) -> Result<Value, EvalError> {
        expression.eval(&self.candidate, self.vocabulary)
    }

    fn size(&self, expression: &Expr) -> Result<u32, EvalError> {
        let size = u32::try_from(self.value(expression)?.number()?).ok();
        size.filter(|&size| size > 0)
            .ok_or_else(|| EvalError(format!("`{expression}` is no size")))
    }

    /// `text`, with each expression in braces replaced by its value.
    fn fill(&self, text: &str, bits: u32) -> Result<String, FragmentError> {
        let text = text.replace("{bits}", &bits.to_string());
        let mut filled = String::new();
        for (place, piece) in text.split(['{', '}']).enumerate() {
            if place % 2 == 0 {
                filled += piece;
                continue;
            }
            filled += &match self.value(&piece.parse()?)? {
                Value::Number(number) => number.to_string(),
                Value::Word(word) => word,
            };
        }
        Ok(filled)
    }
}
