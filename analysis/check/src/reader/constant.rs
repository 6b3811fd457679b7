//! Constants, and expressions of them.

use super::binding::{Binding, HOLE, Holds, placeholder};
use super::cursor::{Cursor, Tokens};
use super::lexer::{Kind, Token};
use super::problem::{Parsed, Problem};

const WARP_SIZE: (&str, i64) = ("WARP_SZ", 32);
const DEEPEST: usize = 100;

/// Each binary operator with its precedence. A longer one comes before its own start.
pub(crate) const OPERATORS: [(&str, u8); 18] = [
    ("||", 1),
    ("&&", 2),
    ("==", 6),
    ("!=", 6),
    ("<=", 7),
    (">=", 7),
    ("<<", 8),
    (">>", 8),
    ("|", 3),
    ("^", 4),
    ("&", 5),
    ("<", 7),
    (">", 7),
    ("+", 9),
    ("-", 9),
    ("*", 10),
    ("/", 10),
    ("%", 10),
];
const COMPARISONS: [u8; 2] = [6, 7];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Integer(i64),
    /// An integer whose value is not known.
    SomeInteger,
    /// The bits of an f32: `0f3F800000`.
    Single,
    /// Any other float.
    Double,
}

impl Constant {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Integer(_) | Self::SomeInteger)
    }
}

/// The value of an integer constant, in any of PTX's bases.
pub(super) fn integer(text: &str) -> Option<u64> {
    let text = text.strip_suffix('U').unwrap_or(text);
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}

fn literal(text: &str) -> Option<Constant> {
    let is_hex = |digits: &[u8], count: usize| {
        digits.len() == count && digits.iter().all(u8::is_ascii_hexdigit)
    };
    if let Some(value) = integer(text) {
        return Some(Constant::Integer(value as i64));
    }
    match text.as_bytes() {
        [b'0', b'f' | b'F', digits @ ..] => is_hex(digits, 8).then_some(Constant::Single),
        [b'0', b'd' | b'D', digits @ ..] => is_hex(digits, 16).then_some(Constant::Double),
        _ => (text.contains(['.', 'e', 'E']) && text.parse::<f64>().is_ok())
            .then_some(Constant::Double),
    }
}

/// Whether a word stands for a constant.
pub(super) fn is_constant_word(word: &str, bindings: &[Binding]) -> bool {
    let binding = || bindings.get(placeholder(word)?);
    word == WARP_SIZE.0 || binding().is_some_and(|it| matches!(it.holds, Holds::Constant(_)))
}

pub(super) fn expression<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    bindings: &[Binding],
) -> Parsed<Constant> {
    Expression { cursor, bindings }.conditional(0)
}

/// An expression that must give an integer, such as an offset.
pub(super) fn integer_expression<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    bindings: &[Binding],
) -> Parsed<()> {
    let offset = cursor.offset();
    if expression(cursor, bindings)?.is_integer() {
        Ok(())
    } else {
        Err(Problem::syntax(offset, "expected a whole number"))
    }
}

struct Expression<'c, 'a, I> {
    cursor: &'c mut Cursor<'a, I>,
    bindings: &'c [Binding],
}

impl<'a, I: Tokens<'a>> Expression<'_, 'a, I> {
    fn conditional(&mut self, depth: usize) -> Parsed<Constant> {
        let condition = self.binary(1, depth)?;
        if !self.cursor.eat(b'?') {
            return Ok(condition);
        }
        let yes = self.conditional(depth + 1)?;
        self.cursor.expect(b':', "expected `:`")?;
        let no = self.conditional(depth + 1)?;
        Ok(match condition {
            Constant::Integer(0) => no,
            Constant::SomeInteger if yes.is_integer() => Constant::SomeInteger,
            _ => yes,
        })
    }

    fn binary(&mut self, least: u8, depth: usize) -> Parsed<Constant> {
        let mut left = self.unary(depth)?;
        while let Some((operator, precedence)) = self.operator().filter(|it| it.1 >= least) {
            let offset = self.cursor.offset();
            for _ in 0..operator.len() {
                self.cursor.take();
            }
            let right = self.binary(precedence + 1, depth + 1)?;
            left = match (left, right) {
                (_, Constant::Integer(0)) if matches!(operator, "/" | "%") => {
                    return Err(Problem::syntax(offset, "this divides by zero"));
                }
                (Constant::Integer(left), Constant::Integer(right)) => {
                    Constant::Integer(apply(operator, left, right))
                }
                (Constant::Double, Constant::Double) if COMPARISONS.contains(&precedence) => {
                    Constant::SomeInteger
                }
                (Constant::Double, Constant::Double) => Constant::Double,
                (left, right) if left.is_integer() && right.is_integer() => Constant::SomeInteger,
                _ => {
                    let message =
                        "an operator takes two integers, or two floats that are not written `0f…`";
                    return Err(Problem::syntax(offset, message));
                }
            };
        }
        Ok(left)
    }

    fn operator(&self) -> Option<(&'static str, u8)> {
        let first = self.cursor.peek()?;
        if matches!(first.kind, Kind::Mark(b',' | b']' | b'}')) {
            return None;
        }
        let second = self.cursor.peek_second();
        let touching = second.filter(|second| second.offset == first.offset + 1);
        OPERATORS
            .into_iter()
            .find(|(operator, _)| match *operator.as_bytes() {
                [only] => first.is(only),
                [one, two] => first.is(one) && touching.is_some_and(|second| second.is(two)),
                _ => false,
            })
    }

    fn unary(&mut self, depth: usize) -> Parsed<Constant> {
        const NO_OPERAND: &str = "expected an operand";
        if depth > DEEPEST {
            return self.cursor.fail("this expression is nested too deeply");
        }
        let Some(token) = self.cursor.take() else {
            return self.cursor.fail(NO_OPERAND);
        };
        let fault = |message| Problem::syntax(token.offset, message);
        match token.kind {
            Kind::Number => literal(token.text).ok_or_else(|| fault("this is no number of PTX")),
            Kind::Dotted => literal(token.text).ok_or_else(|| fault(NO_OPERAND)),
            Kind::Word => self.named(token),
            Kind::Mark(b'(') => {
                let is_cast = self.cursor.take_one_of(&[".s64", ".u64"]).is_some();
                if is_cast {
                    self.cursor.expect(b')', "expected `)`")?;
                    return self.unary(depth + 1);
                }
                let inner = self.conditional(depth + 1)?;
                self.cursor.expect(b')', "expected `)`")?;
                Ok(inner)
            }
            Kind::Mark(sign @ (b'+' | b'-' | b'!' | b'~')) => {
                match (sign, self.unary(depth + 1)?) {
                    (b'-', Constant::Integer(value)) => Ok(Constant::Integer(value.wrapping_neg())),
                    (b'!', Constant::Integer(value)) => Ok(Constant::Integer((value == 0).into())),
                    (b'~', Constant::Integer(value)) => Ok(Constant::Integer(!value)),
                    (_, Constant::Single) | (b'!' | b'~', Constant::Double) => {
                        Err(fault("this sign cannot stand before this float"))
                    }
                    (_, unchanged) => Ok(unchanged),
                }
            }
            _ => Err(fault(NO_OPERAND)),
        }
    }

    fn named(&self, word: Token<'a>) -> Parsed<Constant> {
        if word.text == WARP_SIZE.0 {
            return Ok(Constant::Integer(WARP_SIZE.1));
        }
        if word.text.contains(HOLE) {
            return Ok(Constant::SomeInteger);
        }
        let Some(index) = placeholder(word.text).filter(|_| !self.bindings.is_empty()) else {
            return Err(Problem::syntax(word.offset, "expected a constant"));
        };
        let Some(binding) = self.bindings.get(index) else {
            return Err(out_of_range(word, self.bindings));
        };
        match binding.holds {
            Holds::Constant(Some(value)) => Ok(Constant::Integer(value)),
            Holds::Constant(None) | Holds::Unknown => Ok(Constant::SomeInteger),
            Holds::Register(_) => Err(Problem::constraint(
                word.offset,
                format!(
                    "a constant is needed here, and `{}` is a register, bound with {}",
                    word.text, binding.written
                ),
            )),
        }
    }
}

pub(super) fn out_of_range(word: Token<'_>, bindings: &[Binding]) -> Problem {
    let there = match bindings.len() {
        0 => "no operands".to_owned(),
        1 => "only `%0`".to_owned(),
        count => format!("`%0` to `%{}`", count - 1),
    };
    let message = format!("`{}` is out of range: the statement has {there}", word.text);
    Problem::constraint(word.offset, message)
}

/// An operator of C on two integers. The divisor is not zero.
pub(crate) fn apply(operator: &str, left: i64, right: i64) -> i64 {
    match operator {
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.wrapping_div(right),
        _ => left.wrapping_rem(right),
    }
}
