//! The parsed shape of an expression.

#[derive(Debug)]
pub(super) enum Node {
    Number(i64),
    /// A bare word that is no variable: a type, a state space or an opcode.
    Word(String),
    /// Qualifiers that the candidate has in this order, though perhaps not side by side.
    Qualifiers(Vec<String>),
    Variable(Variable),
    Has(String),
    Slot(String),
    Call(Function, Vec<Node>),
    In(Box<Node>, Vec<String>),
    Not(Box<Node>),
    Binary(Operator, Box<Node>, Box<Node>),
    If(Box<Node>, Box<Node>, Box<Node>),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Variable {
    Opcode,
    LastType,
    Type(usize),
    Space(usize),
    /// The number at `index` in the qualifier that `pattern` describes, with `#` for each number.
    Number {
        pattern: &'static str,
        index: usize,
        default: i64,
    },
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Function {
    Bits,
    Wide,
    Pack,
    Ceil,
    Max,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    LessEqual,
    GreaterEqual,
    Less,
    Greater,
    Add,
    Subtract,
    Multiply,
    Divide,
}
