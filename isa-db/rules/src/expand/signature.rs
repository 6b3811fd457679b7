//! A candidate's typed operands, from the Syntax line and the curated operand rules.

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_binding::space::Space;
use ptxgen_isa_model::expr::{Candidate, EvalError, Expr, Value};
use ptxgen_isa_model::{Direction, Operand, OperandPattern, Pattern, Signature, Usage, Vocabulary};

use crate::curated::{Entry, OperandRule};

pub(super) struct Typed {
    pub signature: Arc<Signature>,
    pub shape: Arc<str>,
    /// Whether the curated rules left something open, so that convention had to fill it in.
    pub guessed: bool,
}

pub(super) fn signature(
    pieces: &[&Pattern],
    candidate: &Candidate<'_>,
    rules: &[&Entry<OperandRule>],
    vocabulary: &Vocabulary,
    report: impl Fn(EvalError),
) -> Typed {
    let arrangement: String = pieces
        .iter()
        .map(|piece| {
            if let Pattern::Text(text) = piece {
                text
            } else {
                "#"
            }
        })
        .collect();
    let mut signature = Signature {
        arrangement,
        operands: Vec::new(),
    };
    let unknown_type = candidate
        .qualifiers
        .iter()
        .any(|(_, token)| vocabulary.is_unknown_type(token));
    let mut guessed = unknown_type;
    for (index, pattern) in pieces.iter().flat_map(|piece| piece.operands()).enumerate() {
        let typer = Typer {
            pattern,
            candidate,
            vocabulary,
            dereferenced: signature.is_dereferenced(index),
        };
        let curated = if unknown_type {
            Ok(None)
        } else {
            typer.curated(rules)
        };
        let curated = curated.map_err(|EvalError(why)| {
            report(EvalError(format!("operand `{}`: {why}", pattern.name)))
        });
        signature
            .operands
            .push(curated.ok().flatten().unwrap_or_else(|| {
                guessed = true;
                typer.conventional(index)
            }));
    }
    Typed {
        shape: signature.shape().into(),
        signature: Arc::new(signature),
        guessed,
    }
}

struct Typer<'a> {
    pattern: &'a OperandPattern,
    candidate: &'a Candidate<'a>,
    vocabulary: &'a Vocabulary,
    dereferenced: bool,
}

/// The operand rules that match, of which at most one may set each field.
struct Matching<'a>(Vec<&'a OperandRule>);

impl<'a> Matching<'a> {
    fn field<T>(
        &self,
        name: &str,
        get: fn(&'a OperandRule) -> &'a Option<T>,
    ) -> Result<Option<&'a T>, EvalError> {
        let values = self.0.iter().filter_map(|rule| get(rule).as_ref());
        values
            .at_most_one()
            .map_err(|_| EvalError(format!("two curated rules give its `{name}`")))
    }
}

impl Typer<'_> {
    fn eval(&self, expr: Option<&Expr>) -> Result<Option<Value>, EvalError> {
        expr.map(|expr| expr.eval(self.candidate, self.vocabulary))
            .transpose()
    }

    fn matching<'r>(&self, rules: &[&'r Entry<OperandRule>]) -> Result<Matching<'r>, EvalError> {
        let mut matching = Vec::new();
        for rule in rules
            .iter()
            .filter(|rule| rule.speaks_of(&self.pattern.name))
        {
            if self
                .eval(rule.when.as_ref())?
                .is_none_or(|truth| truth.is_true())
            {
                matching.push(rule.used());
            }
        }
        Ok(Matching(matching))
    }

    /// The operand as the rules give it, unless they leave its type open.
    fn curated(&self, rules: &[&Entry<OperandRule>]) -> Result<Option<Operand>, EvalError> {
        let rules = self.matching(rules)?;
        let space = self
            .eval(rules.field("space", |rule| &rule.space)?)?
            .map(Value::word)
            .transpose()?;
        let space = space
            .map(|word| {
                word.parse::<Space>()
                    .map_err(|error| EvalError(error.to_string()))
            })
            .transpose()?;
        let value_type = self
            .eval(rules.field("type", |rule| &rule.value_type)?)?
            .map(Value::word)
            .transpose()?;
        let value_type = value_type
            .or_else(|| self.pattern.value_type.clone())
            .or_else(|| space.map(address_type));
        let Some(value_type) = value_type else {
            return Ok(None);
        };
        let constants = self.vocabulary.value_type(&value_type)?.constants;
        let mut operand = self.plain(value_type, space);

        if let Some(count) = self.eval(rules.field("count", |rule| &rule.count)?)? {
            let count = count.number()?;
            let valid = u16::try_from(count)
                .ok()
                .filter(|count| (1..=1024).contains(count));
            operand.count =
                valid.ok_or_else(|| EvalError(format!("it cannot have {count} registers")))?;
        }
        let braced = self
            .eval(rules.field("vector", |rule| &rule.vector)?)?
            .is_some_and(|truth| truth.is_true());
        operand.vector = braced || operand.count > 1;
        operand.direction = rules
            .field("direction", |rule| &rule.direction)?
            .copied()
            .unwrap_or(operand.direction);
        operand.sink = rules
            .field("sink", |rule| &rule.sink)?
            .copied()
            .unwrap_or(operand.sink);
        operand.symbol = rules.field("symbol", |rule| &rule.symbol)?.copied();
        operand.range = rules
            .field("range", |rule| &rule.range)?
            .cloned()
            .or(operand.range);
        if rules.field("no_selector", |rule| &rule.no_selector)? == Some(&true) {
            operand.selector = None;
        }
        let is_value = operand.direction == Direction::In
            && space.is_none()
            && operand.symbol.is_none()
            && !operand.vector;
        let by_default = if operand.immediate == Usage::Never && constants && is_value {
            Usage::May
        } else {
            operand.immediate
        };
        operand.immediate = rules
            .field("immediate", |rule| &rule.immediate)?
            .copied()
            .unwrap_or(by_default);
        Ok(Some(operand))
    }

    /// What most instructions do: the first operand is the result, and all have the last type.
    fn conventional(&self, index: usize) -> Operand {
        let tokens = self.candidate.qualifiers.iter().map(|&(_, token)| token);
        if self.dereferenced {
            let space = tokens
                .filter_map(|token| self.vocabulary.space(token))
                .next()
                .unwrap_or(Space::Generic);
            return self.plain(address_type(space), Some(space));
        }
        let value_type = tokens
            .rev()
            .find(|token| self.vocabulary.is_type(token))
            .unwrap_or("b32");
        let operand = self.plain(
            self.pattern
                .value_type
                .as_deref()
                .unwrap_or(value_type)
                .to_owned(),
            None,
        );
        Operand {
            direction: if index == 0 {
                Direction::Out
            } else {
                operand.direction
            },
            ..operand
        }
    }

    /// One register, with all that the Syntax line says.
    fn plain(&self, value_type: String, space: Option<Space>) -> Operand {
        let pattern = self.pattern;
        let is_sink = pattern.name == "_";
        let bits = self
            .vocabulary
            .value_type(&value_type)
            .map_or(32, |info| info.bits);
        Operand {
            name: pattern.name.clone(),
            direction: if is_sink || pattern.value_type.is_some() {
                Direction::Out
            } else {
                Direction::In
            },
            bits: if value_type == "pred" {
                1
            } else {
                bits.next_power_of_two().max(8)
            },
            value_type,
            count: pattern.count.unwrap_or(1),
            vector: pattern.count.is_some(),
            space,
            immediate: if pattern.values.is_some() {
                Usage::Must
            } else {
                Usage::Never
            },
            range: pattern.values.clone(),
            sink: if is_sink { Usage::Must } else { Usage::Never },
            negation: pattern.negation,
            selector: pattern.selector.clone(),
            symbol: None,
        }
    }
}

fn address_type(space: Space) -> String {
    format!("u{}", space.address_bits())
}
