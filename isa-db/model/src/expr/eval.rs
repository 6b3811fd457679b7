//! The value of an expression for one candidate.

use ptxgen_binding::space::Space;
use ptxgen_syntax::SpellingRef;

use super::tree::{Function, Node, Operator, Variable};
use super::{EvalError, Expr, glob};
use crate::Vocabulary;

/// What an expression can see of a candidate.
#[derive(Debug, Clone, Default)]
pub struct Candidate<'a> {
    pub opcode: &'a str,
    /// Each qualifier without its dot, after the name of its slot (empty if unknown).
    pub qualifiers: Vec<(&'a str, &'a str)>,
    /// The names of the operands that are there.
    pub operands: Vec<&'a str>,
}

impl<'a> Candidate<'a> {
    /// A spelling with no operands. `slot(…)` sees nothing of it.
    pub fn spelled(spelling: &'a str) -> Self {
        let spelling = SpellingRef::new(spelling);
        Self {
            opcode: spelling.opcode(),
            qualifiers: spelling
                .qualifier_names()
                .map(|qualifier| ("", qualifier))
                .collect(),
            operands: Vec::new(),
        }
    }

    fn tokens(&self) -> impl DoubleEndedIterator<Item = &'a str> + '_ {
        self.qualifiers.iter().map(|&(_, token)| token)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    /// Conditions are 0 or 1.
    Number(i64),
    /// Empty where a variable has nothing to show.
    Word(String),
}

impl Value {
    pub fn is_true(&self) -> bool {
        match self {
            Self::Number(number) => *number != 0,
            Self::Word(word) => !word.is_empty(),
        }
    }

    pub fn number(self) -> Result<i64, EvalError> {
        match self {
            Self::Number(number) => Ok(number),
            Self::Word(word) => Err(EvalError(format!("`{word}` is not a number"))),
        }
    }

    pub fn word(self) -> Result<String, EvalError> {
        match self {
            Self::Word(word) => Ok(word),
            Self::Number(number) => Err(EvalError(format!("{number} is not a word"))),
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Number(truth.into())
    }
}

impl Expr {
    pub fn eval(
        &self,
        candidate: &Candidate<'_>,
        vocabulary: &Vocabulary,
    ) -> Result<Value, EvalError> {
        self.root
            .eval(candidate, vocabulary)
            .map_err(|EvalError(why)| EvalError(format!("in `{self}`: {why}")))
    }

    pub fn holds(
        &self,
        candidate: &Candidate<'_>,
        vocabulary: &Vocabulary,
    ) -> Result<bool, EvalError> {
        Ok(self.eval(candidate, vocabulary)?.is_true())
    }

    /// Whether the value can depend on any of `part`, a piece of a candidate.
    pub fn observes(&self, part: &Candidate<'_>, vocabulary: &Vocabulary) -> bool {
        self.root.observes(part, vocabulary)
    }
}

impl Node {
    fn eval(&self, candidate: &Candidate<'_>, vocabulary: &Vocabulary) -> Result<Value, EvalError> {
        let eval = |node: &Node| node.eval(candidate, vocabulary);
        Ok(match self {
            Self::Number(number) => Value::Number(*number),
            Self::Word(word) => Value::Word(word.clone()),
            Self::Qualifiers(patterns) => {
                let mut tokens = candidate.tokens();
                patterns
                    .iter()
                    .all(|pattern| tokens.any(|token| glob(pattern, token)))
                    .into()
            }
            Self::Variable(variable) => variable.eval(candidate, vocabulary),
            Self::Has(name) => candidate.operands.contains(&name.as_str()).into(),
            Self::Slot(name) => {
                let token = candidate.qualifiers.iter().find(|(slot, _)| slot == name);
                Value::Word(token.map_or("", |&(_, token)| token).to_owned())
            }
            Self::Call(function, arguments) => function.eval(
                arguments.iter().map(eval).collect::<Result<_, _>>()?,
                vocabulary,
            )?,
            Self::In(node, patterns) => {
                let word = match eval(node)? {
                    Value::Word(word) => word,
                    Value::Number(number) => number.to_string(),
                };
                patterns.iter().any(|pattern| glob(pattern, &word)).into()
            }
            Self::Not(node) => (!eval(node)?.is_true()).into(),
            Self::Binary(Operator::Or, left, right) => {
                (eval(left)?.is_true() || eval(right)?.is_true()).into()
            }
            Self::Binary(Operator::And, left, right) => {
                (eval(left)?.is_true() && eval(right)?.is_true()).into()
            }
            Self::Binary(Operator::Equal, left, right) => (eval(left)? == eval(right)?).into(),
            Self::Binary(Operator::NotEqual, left, right) => (eval(left)? != eval(right)?).into(),
            Self::Binary(operator, left, right) => {
                operator.on_numbers(eval(left)?.number()?, eval(right)?.number()?)?
            }
            Self::If(condition, then, otherwise) => eval(if eval(condition)?.is_true() {
                then
            } else {
                otherwise
            })?,
        })
    }

    fn observes(&self, part: &Candidate<'_>, vocabulary: &Vocabulary) -> bool {
        let observes = |node: &Node| node.observes(part, vocabulary);
        match self {
            Self::Number(_) | Self::Word(_) => false,
            Self::Qualifiers(patterns) => part
                .tokens()
                .any(|token| patterns.iter().any(|pattern| glob(pattern, token))),
            Self::Variable(Variable::Opcode) => !part.opcode.is_empty(),
            Self::Variable(Variable::LastType | Variable::Type(_)) => {
                part.tokens().any(|token| vocabulary.is_type(token))
            }
            Self::Variable(Variable::Space(_)) => {
                part.tokens().any(|token| vocabulary.space(token).is_some())
            }
            Self::Variable(Variable::Number { pattern, .. }) => {
                part.tokens().any(|token| numbers(pattern, token).is_some())
            }
            Self::Has(name) => part.operands.contains(&name.as_str()),
            Self::Slot(name) => part.qualifiers.iter().any(|(slot, _)| slot == name),
            Self::Call(_, arguments) => arguments.iter().any(observes),
            Self::In(node, _) | Self::Not(node) => observes(node),
            Self::Binary(_, left, right) => observes(left) || observes(right),
            Self::If(condition, then, otherwise) => {
                observes(condition) || observes(then) || observes(otherwise)
            }
        }
    }
}

impl Variable {
    fn eval(self, candidate: &Candidate<'_>, vocabulary: &Vocabulary) -> Value {
        let mut types = candidate.tokens().filter(|token| vocabulary.is_type(token));
        let word = match self {
            Self::Opcode => candidate.opcode,
            Self::LastType => types.next_back().unwrap_or_default(),
            Self::Type(index) => types.nth(index).unwrap_or_default(),
            Self::Space(index) => candidate
                .tokens()
                .filter_map(|token| vocabulary.space(token))
                .nth(index)
                .unwrap_or(Space::Generic)
                .as_str(),
            Self::Number {
                pattern,
                index,
                default,
            } => {
                let found = candidate.tokens().find_map(|token| numbers(pattern, token));
                return Value::Number(found.map_or(default, |numbers| numbers[index]));
            }
        };
        Value::Word(word.to_owned())
    }
}

impl Function {
    fn eval(self, arguments: Vec<Value>, vocabulary: &Vocabulary) -> Result<Value, EvalError> {
        let bits = |name: &str| vocabulary.value_type(name).map(|info| i64::from(info.bits));
        match (self, &arguments[..]) {
            (Self::Bits, [Value::Word(name)]) => bits(name).map(Value::Number),
            (Self::Wide, [Value::Word(name)]) => Ok(Value::Word(format!(
                "{}{}",
                name.trim_end_matches(|c: char| c.is_ascii_digit()),
                2 * bits(name)?
            ))),
            (Self::Pack, [Value::Word(name)]) => {
                let packed = vocabulary.value_type(name)?.packed.as_ref();
                Ok(Value::Word(packed.unwrap_or(name).clone()))
            }
            (Self::Ceil, &[Value::Number(a @ 0..), Value::Number(b @ 1..)]) => {
                Ok(Value::Number(a / b + i64::from(a % b != 0)))
            }
            (Self::Max, &[Value::Number(a), Value::Number(b)]) => Ok(Value::Number(a.max(b))),
            _ => Err(EvalError(format!("{self:?} does not take {arguments:?}"))),
        }
    }
}

impl Operator {
    fn on_numbers(self, left: i64, right: i64) -> Result<Value, EvalError> {
        let result = match self {
            Self::Less => Some((left < right).into()),
            Self::LessEqual => Some((left <= right).into()),
            Self::Greater => Some((left > right).into()),
            Self::GreaterEqual => Some((left >= right).into()),
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div(right),
            Self::Or | Self::And | Self::Equal | Self::NotEqual => None,
        };
        result
            .map(Value::Number)
            .ok_or_else(|| EvalError(format!("cannot {self:?} {left} and {right}")))
    }
}

/// The numbers that stand in `token` where `pattern` has `#`.
fn numbers(pattern: &str, token: &str) -> Option<Vec<i64>> {
    let mut literals = pattern.split('#');
    let mut rest = token.strip_prefix(literals.next()?)?;
    let mut found = Vec::new();
    for literal in literals {
        let (digits, after) = rest.split_at(
            rest.find(|c: char| !c.is_ascii_digit())
                .unwrap_or(rest.len()),
        );
        found.push(digits.parse().ok()?);
        rest = after.strip_prefix(literal)?;
    }
    rest.is_empty().then_some(found)
}
