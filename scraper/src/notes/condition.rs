//! The forms that a subject speaks of, kept as a tree until it is written as an expression.

use std::fmt;

use itertools::Itertools;
use ptxgen_isa_model::expr::Expr;
use ptxgen_syntax::SpellingRef;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Condition {
    /// Qualifiers in this order, with no leading dot: `f32.f16`.
    Qualifiers(String),
    /// Any other expression.
    Term(String),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    pub const ALWAYS: Self = Self::All(Vec::new());
    pub const NEVER: Self = Self::Any(Vec::new());

    pub fn of(expr: &Expr) -> Self {
        match expr.as_str().trim() {
            "0" => Self::NEVER,
            "1" => Self::ALWAYS,
            text => Self::Term(text.to_owned()),
        }
    }

    pub fn has(operand: &str) -> Self {
        Self::Term(format!("has({operand})"))
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let flat = parts.into_iter().flat_map(|part| {
            if let Self::All(inner) = part {
                inner
            } else {
                vec![part]
            }
        });
        Self::joined(flat, Self::NEVER, Self::All)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(
            parts.into_iter().flat_map(Self::alternatives),
            Self::ALWAYS,
            Self::Any,
        )
    }

    fn joined(
        parts: impl Iterator<Item = Self>,
        decisive: Self,
        join: fn(Vec<Self>) -> Self,
    ) -> Self {
        let mut distinct = Vec::new();
        for part in parts {
            if part == decisive {
                return decisive;
            }
            if !distinct.contains(&part) {
                distinct.push(part);
            }
        }
        if distinct.len() == 1 {
            distinct.remove(0)
        } else {
            join(distinct)
        }
    }

    pub fn alternatives(self) -> Vec<Self> {
        if let Self::Any(parts) = self {
            parts
        } else {
            vec![self]
        }
    }

    pub fn negated(self) -> Self {
        if self == Self::ALWAYS {
            Self::NEVER
        } else if self == Self::NEVER {
            Self::ALWAYS
        } else if let Self::Not(inner) = self {
            *inner
        } else {
            Self::Not(self.into())
        }
    }

    pub fn mentions(&self, wanted: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Qualifiers(run) => SpellingRef::new(run).words().any(wanted),
            Self::Term(_) => false,
            Self::Not(inner) => inner.mentions(wanted),
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.mentions(wanted)),
        }
    }

    /// This condition, with the runs of qualifiers that `replacement` knows put another way.
    pub fn replacing(self, replacement: &impl Fn(&str) -> Option<Self>) -> Self {
        match self {
            Self::Qualifiers(ref run) => replacement(run).unwrap_or(self),
            Self::Term(_) => self,
            Self::Not(inner) => inner.replacing(replacement).negated(),
            Self::All(parts) => {
                Self::all(parts.into_iter().map(|part| part.replacing(replacement)))
            }
            Self::Any(parts) => {
                Self::any(parts.into_iter().map(|part| part.replacing(replacement)))
            }
        }
    }

    pub fn to_expr(&self) -> Result<Expr, String> {
        self.to_string()
            .parse::<Expr>()
            .map_err(|error| error.to_string())
    }

    /// The text, in parentheses unless it is a single term.
    fn operand(&self) -> String {
        let text = self.to_string();
        if text.contains(' ') {
            format!("({text})")
        } else {
            text
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Qualifiers(run) => write!(f, ".{run}"),
            Self::Term(text) => f.write_str(text),
            Self::Not(inner) => write!(f, "!{}", inner.operand()),
            Self::All(parts) if parts.is_empty() => f.write_str("1"),
            Self::Any(parts) if parts.is_empty() => f.write_str("0"),
            Self::All(parts) => f.write_str(&parts.iter().map(Self::operand).join(" && ")),
            Self::Any(parts) => f.write_str(&parts.iter().map(Self::operand).join(" || ")),
        }
    }
}
