//! The debug information of the IR, which ties an instruction to a statement of the PTX.

use std::collections::HashMap;

/// The text of each node, by its number.
#[derive(Default)]
pub(crate) struct Metadata<'a>(pub HashMap<&'a str, &'a str>);

/// A line and a column of some Rust file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position {
    pub line: u32,
    pub column: u32,
}

/// An operation, with its own position and those of the calls that it was inlined from.
#[derive(Debug)]
pub(crate) struct Located<T> {
    pub operation: T,
    pub positions: Vec<Position>,
}

impl<'a> Metadata<'a> {
    pub fn read(ir: &'a str) -> Self {
        let nodes = ir
            .lines()
            .filter_map(|line| line.strip_prefix('!')?.split_once(" = "));
        Self(nodes.collect())
    }

    /// The node that a field such as `scope: !` refers to.
    pub fn referred_to(&self, text: &str, name: &str) -> Option<&'a str> {
        self.0.get(field(text, name)?).copied()
    }

    pub(super) fn locate<T>(&self, operation: T, instruction: &str) -> Located<T> {
        let first = self.referred_to(instruction, "!dbg !");
        let callers = std::iter::successors(first, |node| self.referred_to(node, "inlinedAt: !"));
        Located {
            operation,
            positions: callers.map(Position::of).collect(),
        }
    }
}

impl Position {
    /// A number that the node lacks is zero.
    pub fn of(node: &str) -> Self {
        let number = |name| field(node, name).and_then(|digits| digits.parse().ok());
        Self {
            line: number("line: ").unwrap_or(0),
            column: number("column: ").unwrap_or(0),
        }
    }
}

/// The digits after a field's name.
pub(crate) fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    node.rsplit_once(name)?.1.split([',', ')']).next()
}
