//! Constants, and expressions of them, which are evaluated as they are read.

use crate::cursor::{Cursor, Tokens, integer};
use crate::error::{ErrorKind, Parsed};
use crate::inline::{AsmOperand, Holds, placeholder};
use crate::lexer::{Token, TokenKind};
use crate::operators::{OPERATORS, apply, apply_unsigned};

const WARP_SIZE: (&str, i64) = ("WARP_SZ", 32);
const DEEPEST: usize = 100;

/// The value of a constant expression. An integer has the bits of an `.s64` or of a `.u64`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Constant {
    Integer(i64),
    /// An integer that depends on an operand of inline assembly whose value is not known.
    UnknownInteger,
    /// The bits of an f32, which is written as `0f3F800000`.
    Single(u32),
    /// The bits of an f64, which any other float is.
    Double(u64),
    /// The result of an operator, such as `&`, that has no meaning for floats.
    UnknownDouble,
}

impl Constant {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Integer(_) | Self::UnknownInteger)
    }

    fn double(value: f64) -> Self {
        Self::Double(value.to_bits())
    }
}

/// A value within an expression, where it matters whether an integer has a sign.
#[derive(Clone, Copy)]
struct Typed {
    value: Constant,
    is_unsigned: bool,
}

impl Typed {
    fn new(value: Constant, is_unsigned: bool) -> Self {
        Self { value, is_unsigned }
    }
}

fn literal(text: &str) -> Option<Constant> {
    if let Some(value) = integer(text) {
        return Some(Constant::Integer(value as i64));
    }
    match (text.as_bytes(), text.len()) {
        ([b'0', b'f' | b'F', ..], 10) => u32::from_str_radix(&text[2..], 16)
            .ok()
            .map(Constant::Single),
        ([b'0', b'd' | b'D', ..], 18) => u64::from_str_radix(&text[2..], 16)
            .ok()
            .map(Constant::Double),
        _ if text.contains(['.', 'e', 'E']) => text.parse().ok().map(Constant::double),
        _ => None,
    }
}

/// Whether a word stands for a constant.
pub(crate) fn is_constant_word(word: &str, asm_operands: &[AsmOperand]) -> bool {
    let bound = || asm_operands.get(placeholder(word)?);
    word == WARP_SIZE.0
        || (!asm_operands.is_empty()
            && bound().is_some_and(|operand| matches!(operand.holds, Holds::Constant(_))))
}

pub(crate) fn expression<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    asm_operands: &[AsmOperand],
) -> Parsed<Constant> {
    let mut expression = Expression {
        cursor,
        asm_operands,
    };
    Ok(expression.conditional(0)?.value)
}

/// Reads an expression that must give an integer, such as an offset.
pub(crate) fn integer_expression<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    asm_operands: &[AsmOperand],
) -> Parsed<Constant> {
    let span = cursor.span();
    match expression(cursor, asm_operands)? {
        value if value.is_integer() => Ok(value),
        _ => Err(ErrorKind::Expected("a whole number").at(span)),
    }
}

struct Expression<'c, 'a, I> {
    cursor: &'c mut Cursor<'a, I>,
    asm_operands: &'c [AsmOperand],
}

impl<'a, I: Tokens<'a>> Expression<'_, 'a, I> {
    fn conditional(&mut self, depth: usize) -> Parsed<Typed> {
        let condition = self.binary(1, depth)?;
        if !self.cursor.eat(b'?') {
            return Ok(condition);
        }
        let yes = self.conditional(depth + 1)?;
        self.cursor.expect(b':', "`:`")?;
        let no = self.conditional(depth + 1)?;
        Ok(match condition.value {
            Constant::Integer(0) => no,
            Constant::UnknownInteger if yes.value.is_integer() => condition,
            _ => yes,
        })
    }

    fn binary(&mut self, least: u8, depth: usize) -> Parsed<Typed> {
        let mut left = self.unary(depth)?;
        while let Some((operator, precedence)) = self.operator().filter(|it| it.1 >= least) {
            let span = self.cursor.span();
            for _ in 0..operator.len() {
                self.cursor.take();
            }
            let right = self.binary(precedence + 1, depth + 1)?;
            left = combine_typed(operator, left, right).map_err(|kind| kind.at(span))?;
        }
        Ok(left)
    }

    fn operator(&self) -> Option<(&'static str, u8)> {
        let first = self.cursor.peek()?;
        if matches!(first.kind, TokenKind::Mark(b',' | b']' | b'}')) {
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

    fn unary(&mut self, depth: usize) -> Parsed<Typed> {
        const NO_OPERAND: ErrorKind = ErrorKind::Expected("an operand");
        let span = self.cursor.span();
        if depth > DEEPEST {
            return Err(ErrorKind::TooDeep.at(span));
        }
        let Some(token) = self.cursor.take() else {
            return Err(NO_OPERAND.at(span));
        };
        let value = match token.kind {
            TokenKind::Number | TokenKind::Dotted if let Some(value) = literal(token.text) => {
                let is_too_large = matches!(value, Constant::Integer(..0));
                return Ok(Typed::new(value, is_too_large || token.text.ends_with('U')));
            }
            TokenKind::Number => Err(ErrorKind::BadNumber),
            TokenKind::Word => self.named(token).map(|value| Typed::new(value, false)),
            TokenKind::Mark(b'(') => return self.parenthesized(depth + 1),
            TokenKind::Mark(sign @ (b'+' | b'-' | b'!' | b'~')) => {
                let operand = self.unary(depth + 1)?;
                let is_unsigned = sign == b'~' || sign != b'!' && operand.is_unsigned;
                signed(sign, operand.value).map(|value| Typed::new(value, is_unsigned))
            }
            _ => Err(NO_OPERAND),
        };
        value.map_err(|kind| kind.at(span))
    }

    /// Reads what follows `(`.
    fn parenthesized(&mut self, depth: usize) -> Parsed<Typed> {
        let is_unsigned = self.cursor.eat_word(".u64");
        if is_unsigned || self.cursor.eat_word(".s64") {
            self.cursor.expect(b')', "`)`")?;
            return Ok(Typed::new(self.unary(depth)?.value, is_unsigned));
        }
        let inner = self.conditional(depth)?;
        self.cursor.expect(b')', "`)`")?;
        Ok(inner)
    }

    fn named(&self, word: Token<'a>) -> Result<Constant, ErrorKind> {
        if word.text == WARP_SIZE.0 {
            return Ok(Constant::Integer(WARP_SIZE.1));
        }
        let count = self.asm_operands.len();
        let (Some(index), 1..) = (placeholder(word.text), count) else {
            return Err(ErrorKind::Expected("a constant"));
        };
        let Some(operand) = self.asm_operands.get(index) else {
            let word = word.text.into();
            return Err(ErrorKind::NoSuchOperand { word, count });
        };
        match operand.holds {
            Holds::Constant(Some(value)) => Ok(Constant::Integer(value)),
            Holds::Constant(None) | Holds::Unknown => Ok(Constant::UnknownInteger),
            Holds::Register(_) => Err(ErrorKind::RegisterForConstant {
                word: word.text.into(),
                written: operand.written.as_str().into(),
            }),
        }
    }
}

fn signed(sign: u8, value: Constant) -> Result<Constant, ErrorKind> {
    use Constant::{Double, Integer, Single, UnknownDouble};
    Ok(match (sign, value) {
        (b'-', Integer(value)) => Integer(value.wrapping_neg()),
        (b'!', Integer(value)) => Integer((value == 0).into()),
        (b'~', Integer(value)) => Integer(!value),
        (b'-', Double(bits)) => Constant::double(-f64::from_bits(bits)),
        (_, Single(_)) | (b'!' | b'~', Double(_) | UnknownDouble) => {
            return Err(ErrorKind::SignOfFloat);
        }
        (_, unchanged) => unchanged,
    })
}

/// As in C, an unsigned operand makes the other one unsigned too. Unlike in C, a remainder is always unsigned.
fn combine_typed(operator: &str, left: Typed, right: Typed) -> Result<Typed, ErrorKind> {
    let are_unsigned = match operator {
        "%" => true,
        "<<" | ">>" => left.is_unsigned,
        _ => left.is_unsigned || right.is_unsigned,
    };
    let is_truth = matches!(
        operator,
        "||" | "&&" | "==" | "!=" | "<=" | ">=" | "<" | ">"
    );
    let value = combine(operator, left.value, right.value, are_unsigned)?;
    Ok(Typed::new(value, are_unsigned && !is_truth))
}

fn combine(
    operator: &str,
    left: Constant,
    right: Constant,
    are_unsigned: bool,
) -> Result<Constant, ErrorKind> {
    use Constant::{Double, Integer, UnknownDouble, UnknownInteger};
    Ok(match (left, right) {
        (_, Integer(0)) if matches!(operator, "/" | "%") => return Err(ErrorKind::DivisionByZero),
        (Integer(left), Integer(right)) if are_unsigned => {
            Integer(apply_unsigned(operator, left, right))
        }
        (Integer(left), Integer(right)) => Integer(apply(operator, left, right)),
        (Integer(_) | UnknownInteger, Integer(_) | UnknownInteger) => UnknownInteger,
        (Double(left), Double(right)) => {
            combine_doubles(operator, f64::from_bits(left), f64::from_bits(right))
        }
        (Double(_) | UnknownDouble, Double(_) | UnknownDouble) => UnknownDouble,
        _ => return Err(ErrorKind::MixedOperands),
    })
}

fn combine_doubles(operator: &str, left: f64, right: f64) -> Constant {
    let truth = |holds: bool| Constant::Integer(holds.into());
    match operator {
        "+" => Constant::double(left + right),
        "-" => Constant::double(left - right),
        "*" => Constant::double(left * right),
        "/" => Constant::double(left / right),
        "==" => truth(left == right),
        "!=" => truth(left != right),
        "<=" => truth(left <= right),
        ">=" => truth(left >= right),
        "<" => truth(left < right),
        ">" => truth(left > right),
        _ => Constant::UnknownDouble,
    }
}
