//! The small language in which curated rules and the manual's notes speak of forms.
//!
//! `data/curated/README.md` describes it.

mod error;
mod eval;
mod glob;
mod parse;
mod tree;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

pub use error::EvalError;
pub use eval::{Candidate, Value};
pub use glob::glob;
use tree::Node;

use crate::{ParseError, serde_as_text};

/// A condition on a candidate, or a type, count or state space that depends on it.
#[derive(Debug, Clone)]
pub struct Expr {
    text: Arc<str>,
    root: Arc<Node>,
}

impl Expr {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// This expression, about an operand that has another name.
    pub fn with_operand_renamed(&self, from: &str, to: &str) -> Self {
        let text = self
            .text
            .replace(&format!("has({from})"), &format!("has({to})"));
        text.parse().unwrap_or_else(|_| self.clone())
    }

    /// The qualifiers, without dots, and the operands that it asks a candidate for.
    pub fn subjects(&self) -> Vec<&str> {
        let mut subjects = Vec::new();
        let mut pending = vec![&*self.root];
        while let Some(node) = pending.pop() {
            match node {
                Node::Qualifiers(qualifiers) => {
                    subjects.extend(qualifiers.iter().map(String::as_str))
                }
                Node::Has(operand) => subjects.push(operand),
                Node::Call(_, arguments) => pending.extend(arguments),
                Node::In(inner, _) | Node::Not(inner) => pending.push(inner),
                Node::Binary(_, left, right) => pending.extend([&**left, right]),
                Node::If(condition, yes, no) => pending.extend([&**condition, yes, no]),
                Node::Number(_) | Node::Word(_) | Node::Variable(_) | Node::Slot(_) => {}
            }
        }
        subjects
    }
}

impl FromStr for Expr {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let root = parse::parse(text)
            .map_err(|why| ParseError::new(text, format!("an expression: {why}")))?;
        Ok(Self {
            text: text.into(),
            root: Arc::new(root),
        })
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Expr {}

serde_as_text!(Expr);

#[cfg(test)]
mod tests;
