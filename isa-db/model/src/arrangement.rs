//! How a statement's operands are arranged.

use std::str::Chars;

/// An operand list as a tree. `d|p, [a, b]` is an operand, a bar, an operand, a comma, and square
/// brackets around three more nodes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Arrangement(pub Vec<Node>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Node {
    /// An index into the signature's operands.
    Operand(usize),
    Separator(Separator),
    Enclosed(Brackets, Arrangement),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    Comma,
    /// Between two results: `d|p`.
    Bar,
    /// Between an address and its offset.
    Plus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Brackets {
    /// Around an address or a handle.
    Square,
    /// Around several operands that make one vector.
    Curly,
    /// Around the result or the arguments of a call.
    Round,
}

/// What stands around an operand, and around its brackets if it is dereferenced.
#[derive(Default)]
pub struct Decoration {
    pub sign: Option<char>,
    pub suffix: Option<String>,
}

impl Decoration {
    fn around(self, mut operand: String) -> String {
        if let Some(sign) = self.sign {
            operand.insert(0, sign);
        }
        operand.extend(self.suffix);
        operand
    }
}

impl Separator {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Comma => ", ",
            Self::Bar => "|",
            Self::Plus => "+",
        }
    }
}

impl Brackets {
    /// The opening one and the closing one.
    pub fn pair(self) -> (&'static str, &'static str) {
        match self {
            Self::Square => ("[", "]"),
            Self::Curly => ("{", "}"),
            Self::Round => ("(", ")"),
        }
    }
}

impl Arrangement {
    /// Reads the stored notation, which has a `#` for each of the `operands`.
    pub fn parse(text: &str, operands: usize) -> Self {
        Self::parse_until_closed(&mut text.chars(), &mut (0..operands))
    }

    fn parse_until_closed(text: &mut Chars<'_>, operands: &mut std::ops::Range<usize>) -> Self {
        let mut nodes = Vec::new();
        while let Some(character) = text.next() {
            let mut enclosed =
                |brackets| Node::Enclosed(brackets, Self::parse_until_closed(text, operands));
            match character {
                '[' => nodes.push(enclosed(Brackets::Square)),
                '{' => nodes.push(enclosed(Brackets::Curly)),
                '(' => nodes.push(enclosed(Brackets::Round)),
                ']' | '}' | ')' => break,
                '#' => nodes.extend(operands.next().map(Node::Operand)),
                ',' => nodes.push(Node::Separator(Separator::Comma)),
                '|' => nodes.push(Node::Separator(Separator::Bar)),
                '+' => nodes.push(Node::Separator(Separator::Plus)),
                _ => {}
            }
        }
        Self(nodes)
    }

    /// The list as text, with what `operand` gives for each index.
    pub fn print(&self, operand: &mut impl FnMut(usize) -> String) -> String {
        self.print_decorated(operand, &|_| Decoration::default())
    }

    pub fn print_decorated(
        &self,
        operand: &mut impl FnMut(usize) -> String,
        decoration: &impl Fn(usize) -> Decoration,
    ) -> String {
        let mut text = String::new();
        for node in &self.0 {
            if let Some(index) = node.dereferenced_operand() {
                text += &decoration(index).around(format!("[{}]", operand(index)));
                continue;
            }
            match node {
                Node::Operand(index) => text += &decoration(*index).around(operand(*index)),
                Node::Separator(separator) => text += separator.as_str(),
                Node::Enclosed(brackets, inner) => {
                    let (open, close) = brackets.pair();
                    text.extend([open, &inner.print_decorated(operand, decoration), close]);
                }
            }
        }
        text
    }

    /// The contents of the square brackets in which the operand at `index` comes first.
    pub fn square_brackets_led_by(&self, index: usize) -> Option<&Self> {
        self.0.iter().find_map(|node| {
            let Node::Enclosed(brackets, inner) = node else {
                return None;
            };
            if *brackets == Brackets::Square && inner.0.first() == Some(&Node::Operand(index)) {
                Some(inner)
            } else {
                inner.square_brackets_led_by(index)
            }
        })
    }

    /// Whether the operand at `index` stands alone in square brackets.
    pub fn dereferences(&self, index: usize) -> bool {
        self.square_brackets_led_by(index)
            .is_some_and(|inner| inner.0.len() == 1)
    }

    /// Whether the list starts with the parenthesised result of a call.
    pub fn has_call_result(&self) -> bool {
        self.0.first().is_some_and(Node::is_parenthesized)
    }

    pub fn has_call_arguments(&self) -> bool {
        self.0.iter().skip(1).any(Node::is_parenthesized)
    }

    pub fn has_parentheses(&self) -> bool {
        self.0.iter().any(Node::is_parenthesized)
    }
}

impl Node {
    /// The operand's index, if the node is square brackets around one operand.
    pub fn dereferenced_operand(&self) -> Option<usize> {
        let Self::Enclosed(Brackets::Square, inner) = self else {
            return None;
        };
        match inner.0[..] {
            [Self::Operand(index)] => Some(index),
            _ => None,
        }
    }

    fn is_parenthesized(&self) -> bool {
        matches!(self, Self::Enclosed(Brackets::Round, _))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arrangement(text: &str) -> Arrangement {
        Arrangement::parse(text, text.matches('#').count())
    }

    #[test]
    fn a_layout_prints_as_it_was_read() {
        for text in [
            "",
            "#|#, [#, #], #",
            "#, [#+#]",
            "(#), #, (#)",
            "#, {#, #}, #",
        ] {
            assert_eq!(arrangement(text).print(&mut |_| "#".to_owned()), text);
        }
    }

    #[test]
    fn only_an_operand_alone_in_square_brackets_is_dereferenced() {
        let arrangement = arrangement("#, [#], [#, #], (#)");
        let dereferenced: Vec<usize> = (0..5)
            .filter(|&index| arrangement.dereferences(index))
            .collect();
        assert_eq!(dereferenced, [1]);
        assert!(arrangement.square_brackets_led_by(2).is_some());
        assert!(arrangement.square_brackets_led_by(3).is_none());
    }

    #[test]
    fn a_call_has_its_result_first_and_its_arguments_later() {
        let parts = |text| {
            (
                arrangement(text).has_call_result(),
                arrangement(text).has_call_arguments(),
            )
        };
        assert_eq!(parts("(#), #"), (true, false));
        assert_eq!(parts("#, (#), #"), (false, true));
    }
}
