//! A sum of terms such as `thread / 4 % 8 * 2`, which reads the same in C++, Rust and SQL.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::{ParseError, serde_as_text, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Variable {
    Thread,
    /// An element's number among those of its thread, from the low bits of the first register.
    Index,
}
words!(Variable);

/// `variable / divisor % modulus * scale`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Term {
    pub variable: Variable,
    pub divisor: u32,
    pub modulus: Option<u32>,
    pub scale: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Formula(Vec<Term>);

impl Formula {
    /// Reads a formula in which `size` gives the value of each word that stands for a number.
    pub fn parse(text: &str, size: impl Fn(&str) -> Option<u32>) -> Result<Self, ParseError> {
        if text == "0" {
            return Ok(Self::default());
        }
        let terms: Option<Vec<Term>> = text.split('+').map(|it| Term::parse(it, &size)).collect();
        let expected = "a sum of terms such as `thread / 4 % 8 * 2`";
        terms
            .map(Self)
            .ok_or_else(|| ParseError::new(text, expected))
    }

    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn at(&self, thread: u32, index: u32) -> u32 {
        self.0.iter().map(|term| term.at(thread, index)).sum()
    }

    /// The shortest formula with the same values for so many threads, of so many elements each.
    pub fn simplified(self, threads: u32, elements: u32) -> Self {
        let limit = |term: &Term| match term.variable {
            Variable::Thread => threads,
            Variable::Index => elements,
        };
        let counts = |term: &Term| term.divisor < limit(term) && term.modulus != Some(1);
        let mut terms = self.0.into_iter().filter(counts).collect_vec();
        terms.sort_by_key(|term| (term.variable, term.divisor));
        let joined = terms
            .into_iter()
            .coalesce(|low, high| low.joined(high).ok_or((low, high)));
        let without_idle_modulus = |term: Term| Term {
            modulus: term
                .modulus
                .filter(|modulus| term.divisor * modulus < limit(&term)),
            ..term
        };
        Self(joined.map(without_idle_modulus).collect())
    }
}

impl Term {
    fn parse(text: &str, size: impl Fn(&str) -> Option<u32>) -> Option<Self> {
        let mut words = text.split_whitespace();
        let mut term = Self {
            variable: words.next()?.parse().ok()?,
            divisor: 1,
            modulus: None,
            scale: 1,
        };
        while let Some(operator) = words.next() {
            let word = words.next()?;
            let number = word
                .parse()
                .ok()
                .or_else(|| size(word))
                .filter(|&number| number > 0)?;
            let has_only_divisions = term.modulus.is_none() && term.scale == 1;
            match operator {
                "/" if has_only_divisions => term.divisor = term.divisor.checked_mul(number)?,
                "%" if has_only_divisions => term.modulus = Some(number),
                "*" => term.scale = term.scale.checked_mul(number)?,
                _ => return None,
            }
        }
        Some(term)
    }

    fn at(&self, thread: u32, index: u32) -> u32 {
        let value = match self.variable {
            Variable::Thread => thread,
            Variable::Index => index,
        };
        let quotient = value / self.divisor;
        self.modulus.map_or(quotient, |modulus| quotient % modulus) * self.scale
    }

    /// One term for the two, if `high` has the digits that follow those of `self`.
    fn joined(self, high: Self) -> Option<Self> {
        let modulus = self.modulus?;
        let follows = high.variable == self.variable
            && high.divisor == self.divisor * modulus
            && high.scale == self.scale * modulus;
        follows.then(|| Self {
            modulus: high.modulus.map(|more| modulus * more),
            ..self
        })
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.variable)?;
        if self.divisor > 1 {
            write!(f, " / {}", self.divisor)?;
        }
        if let Some(modulus) = self.modulus {
            write!(f, " % {modulus}")?;
        }
        if self.scale > 1 {
            write!(f, " * {}", self.scale)?;
        }
        Ok(())
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_zero() {
            return f.write_str("0");
        }
        write!(f, "{}", self.0.iter().format(" + "))
    }
}

impl FromStr for Formula {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text, |_| None)
    }
}

serde_as_text!(Formula);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simplifying_keeps_every_value() {
        for (text, short) in [
            ("thread / 4 % 8 + thread / 32 * 16", "thread / 4"),
            ("index / 2 % 1 * 8 + index % 2 + index / 2 * 2", "index"),
            (
                "index / 2 / 2 * 8 + thread % 4 * 2 + index % 2",
                "thread % 4 * 2 + index % 2 + index / 4 * 8",
            ),
            ("index % 2 + index / 2 % 2 * 2", "index % 4"),
            ("index / 8", "0"),
        ] {
            let formula: Formula = text.parse().unwrap();
            let simple = formula.clone().simplified(32, 8);
            assert_eq!(simple.to_string(), short);
            for (thread, index) in (0..32).cartesian_product(0..8) {
                assert_eq!(simple.at(thread, index), formula.at(thread, index));
            }
        }
    }

    #[test]
    fn a_term_in_another_order_is_refused() {
        for text in [
            "thread * 2 / 4",
            "thread % 4 / 2",
            "thread / 0",
            "lane",
            "index / run",
            "index %",
        ] {
            assert!(text.parse::<Formula>().is_err(), "{text}");
        }
    }
}
