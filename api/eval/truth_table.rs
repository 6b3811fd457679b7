//! The constant of `lop3` for a Boolean expression in `a`, `b` and `c`.

use anyhow::{Context, Result, bail, ensure};
use ptxgen_forms::number::{Element, Type};
use ptxgen_meaning::trust::Evidence;

use super::answer::{Bits, Evaluation, Holders, Output};
use super::request::Value;
use crate::words::quoted;

/// A request with just this opcode asks for the constant.
pub(super) const OPCODE: &str = "lop3";
/// The operand that takes the constant.
pub(super) const OPERAND: &str = "immLut";

/// The longest expression. This also limits how deeply the parser recurses.
const MOST_CHARACTERS: usize = 1000;

type Operator = (&'static str, fn(u8, u8) -> u8);

/// C's binary operators, from the loosest to the tightest.
const OPERATORS: [Operator; 5] = [
    ("||", |x, y| x | y),
    ("&&", |x, y| x & y),
    ("|", |x, y| x | y),
    ("^", |x, y| x ^ y),
    ("&", |x, y| x & y),
];

/// Answers `lop3 EXPRESSION`. The expression may come as several words.
pub(super) fn evaluate(values: &[Value]) -> Result<Evaluation> {
    let mut words = Vec::new();
    for value in values {
        let Value::Text(word) = value else {
            bail!("`lop3` takes an expression, and `lop3.b32` takes numbers");
        };
        words.push(word.as_str());
    }
    let table = of(&words.join(" ")).context(
        "`lop3` takes an expression such as 'a & b | ~c', and `lop3.b32` takes a, b, c and immLut",
    )?;
    let bits = Bits {
        value_type: Type::scalar(Element::Unsigned, 8),
        registers: vec![table.into()],
    };
    Ok(Evaluation {
        spelling: OPCODE.to_owned(),
        results: vec![Output {
            name: OPERAND,
            holders: Holders::Thread,
            registers: vec![bits],
        }],
        exact: true,
        evidence: Evidence::Documented,
        target: None,
        open: false,
        notes: Vec::new(),
    })
}

/// The truth table of an expression: its bit 4a + 2b + c is the value there.
pub(super) fn of(expression: &str) -> Result<u8> {
    ensure!(
        expression.len() <= MOST_CHARACTERS,
        "the expression has more than {MOST_CHARACTERS} characters"
    );
    let mut parser = Parser { rest: expression };
    let table = parser.choice()?;
    if !parser.rest.trim().is_empty() {
        return Err(parser.expected("`&`, `|`, `^` or the end"));
    }
    Ok(table)
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    /// Takes a symbol if it comes next. Half of `&&` or `||` does not count.
    fn take(&mut self, symbol: &str) -> bool {
        let Some(rest) = self.rest.trim_start().strip_prefix(symbol) else {
            return false;
        };
        if matches!(symbol, "&" | "|") && rest.starts_with(symbol) {
            return false;
        }
        self.rest = rest;
        true
    }

    fn expected(&self, what: &str) -> anyhow::Error {
        match self.rest.trim() {
            "" => anyhow::anyhow!("expected {what} at the end"),
            rest => anyhow::anyhow!("expected {what} at `{}`", quoted(rest)),
        }
    }

    fn require(&mut self, symbol: &str) -> Result<()> {
        ensure!(self.take(symbol), self.expected(&format!("`{symbol}`")));
        Ok(())
    }

    /// Reads an expression, which may be `x ? y : z`.
    fn choice(&mut self) -> Result<u8> {
        let condition = self.binary(&OPERATORS)?;
        if !self.take("?") {
            return Ok(condition);
        }
        let if_set = self.choice()?;
        self.require(":")?;
        Ok(condition & if_set | !condition & self.choice()?)
    }

    fn binary(&mut self, operators: &[Operator]) -> Result<u8> {
        let Some(((symbol, apply), tighter)) = operators.split_first() else {
            return self.term();
        };
        let mut table = self.binary(tighter)?;
        while self.take(symbol) {
            table = apply(table, self.binary(tighter)?);
        }
        Ok(table)
    }

    fn term(&mut self) -> Result<u8> {
        if self.take("~") || self.take("!") {
            return Ok(!self.term()?);
        }
        if self.take("(") {
            let table = self.choice()?;
            self.require(")")?;
            return Ok(table);
        }
        let rest = self.rest.trim_start();
        let end = rest.find(|it: char| !it.is_alphanumeric());
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        let table = match word {
            "a" | "A" => 0xf0,
            "b" | "B" => 0xcc,
            "c" | "C" => 0xaa,
            "0" => 0,
            "1" => 0xff,
            _ => return Err(self.expected("a, b, c, 0, 1, `~` or `(`")),
        };
        self.rest = after;
        Ok(table)
    }
}

#[cfg(test)]
mod tests {
    use super::of;

    #[test]
    fn operators_bind_as_in_c() {
        let (a, b, c) = (0xf0u8, 0xccu8, 0xaau8);
        for (expression, table) in [
            ("a & b | ~c", (a & b) | !c),
            ("a | b ^ c & a", a | (b ^ (c & a))),
            ("(A|B)&!C", (a | b) & !c),
            ("a | b && c", (a | b) & c),
            ("a || b & c", a | (b & c)),
            ("a ? b : c", 0xca),
            ("~~a ^ 1 | 0", !a),
        ] {
            assert_eq!(of(expression).unwrap(), table, "{expression}");
        }
    }

    #[test]
    fn a_malformed_expression_is_refused() {
        let deep = "(".repeat(1000);
        for expression in ["", "a &", "a b", "ab", "(a", "a)", "d", "a + b", "é", &deep] {
            assert!(of(expression).is_err(), "{expression}");
        }
    }
}
