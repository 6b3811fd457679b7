//! A statement's operands, reduced to what tells forms apart.

use ptxgen_isa_model::Symbol;

use super::lexer::{Kind, Token};
use super::names::{Declared, Names};

/// The constant that PTX has a name for.
const WARP_SIZE: (&str, u16) = ("WARP_SZ", 32);

/// Larger constants are not told apart, so that a module has few distinct shapes.
const MAX_CONSTANT: u64 = 256;

/// One register, constant or name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Element {
    /// `bits` is 1 for a predicate.
    Register {
        bits: u16,
    },
    /// With its value, if that is a small whole number.
    Constant(Option<u16>),
    Sink,
    Symbol(Symbol),
    /// A name with no declaration so far, such as a label further down.
    Undeclared,
    /// A call's arguments, or an expression.
    Parenthesized,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Shape<'a> {
    /// The operand list with a `#` for each element, and no braces around a single one:
    /// `{#,#}|#,[#]`.
    pub layout: String,
    pub elements: Vec<Element>,
    /// The suffixes that follow an address, such as `unified`.
    pub selectors: Vec<&'a str>,
}

/// Reads operand lists into one shape, which it keeps for the sake of its buffers.
#[derive(Debug, Default)]
pub(super) struct Operands<'a> {
    pub shape: Shape<'a>,
    /// The names that start with `%` and were not declared.
    pub special_registers: Vec<Token<'a>>,
}

impl<'a> Operands<'a> {
    /// Fails with the token that cannot stand where it does.
    pub fn read(&mut self, mut tokens: &[Token<'a>], names: &Names<'a>) -> Result<(), Token<'a>> {
        self.shape.layout.clear();
        self.shape.elements.clear();
        self.shape.selectors.clear();
        self.special_registers.clear();
        while let [token, rest @ ..] = tokens {
            let layout = &mut self.shape.layout;
            let after_operand = layout.ends_with(['#', ']', '}']);
            tokens = match token.kind {
                Kind::Mark(b'}') if layout.ends_with("{#") => {
                    layout.remove(layout.len() - 2);
                    rest
                }
                Kind::Mark(mark @ (b',' | b'|' | b']' | b'}')) if after_operand => {
                    layout.push(mark.into());
                    rest
                }
                Kind::Dotted if after_operand => {
                    self.shape.selectors.push(&token.text[1..]);
                    rest
                }
                Kind::Mark(mark @ (b'[' | b'{')) if !after_operand => {
                    layout.push(mark.into());
                    rest
                }
                _ => {
                    if after_operand {
                        return Err(*token);
                    }
                    self.element(tokens, names).ok_or(*token)?
                }
            };
        }
        Ok(())
    }

    /// Reads a name, a constant or an expression of them, and gives the tokens after it.
    fn element<'t>(
        &mut self,
        tokens: &'t [Token<'a>],
        names: &Names<'a>,
    ) -> Option<&'t [Token<'a>]> {
        let (expression, rest) = tokens.split_at(expression_length(tokens)?);
        let (element, lanes) = match (
            expression,
            expression.iter().find(|token| token.kind == Kind::Word),
        ) {
            ([first, ..], _) if first.is(b'(') => (Element::Parenthesized, 1),
            (_, Some(word)) => self.named(word, names),
            ([number], _) => {
                let small = integer(number.text).filter(|&value| value <= MAX_CONSTANT);
                (
                    Element::Constant(small.and_then(|value| value.try_into().ok())),
                    1,
                )
            }
            _ => (Element::Constant(None), 1),
        };
        self.shape
            .elements
            .extend(std::iter::repeat_n(element, lanes));
        match lanes {
            1 => self.shape.layout.push('#'),
            _ => self.shape.layout += &format!("{{#{}}}", ",#".repeat(lanes - 1)),
        }
        Some(rest)
    }

    /// What a word names, and how many elements it stands for.
    fn named(&mut self, word: &Token<'a>, names: &Names<'a>) -> (Element, usize) {
        let name = word.text.split('.').next().unwrap_or_default();
        let element = match names.get(name) {
            Some(Declared::Register { bits, lanes }) => {
                return (
                    Element::Register { bits },
                    if name.len() == word.text.len() {
                        lanes.into()
                    } else {
                        1
                    },
                );
            }
            Some(Declared::Symbol(symbol)) => Element::Symbol(symbol),
            None if name == "_" => Element::Sink,
            None if name == WARP_SIZE.0 => Element::Constant(Some(WARP_SIZE.1)),
            None if name.starts_with('%') => {
                self.special_registers.push(*word);
                Element::Symbol(Symbol::SpecialRegister)
            }
            None => Element::Undeclared,
        };
        (element, 1)
    }
}

/// The number of tokens in the expression that `tokens` starts with, if it starts with a whole one.
fn expression_length(tokens: &[Token<'_>]) -> Option<usize> {
    let (mut depth, mut complete) = (0usize, false);
    for (index, token) in tokens.iter().enumerate() {
        let is_bracket = matches!(token.kind, Kind::Mark(b'(' | b'[' | b')' | b']'));
        if depth > 0 && !is_bracket {
            continue;
        }
        match token.kind {
            Kind::Mark(b'(' | b'[') => (depth, complete) = (depth + 1, false),
            Kind::Mark(b')' | b']') if depth > 0 => (depth, complete) = (depth - 1, true),
            // After a register, a bar parts two results.
            Kind::Mark(b'|') if tokens[0].kind != Kind::Word => complete = false,
            Kind::Mark(mark) if b"+-*/%!~<>=&^?:".contains(&mark) => complete = false,
            Kind::Word | Kind::Number | Kind::Dotted if !complete => complete = true,
            _ => return complete.then_some(index),
        }
    }
    (complete && depth == 0).then_some(tokens.len())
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
