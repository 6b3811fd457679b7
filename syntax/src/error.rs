//! What can be wrong with a statement, whatever is declared around it.

use crate::lexer::Span;
use crate::types::Type;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct SyntaxError {
    /// The token that is to blame.
    pub span: Span,
    pub kind: ErrorKind,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ErrorKind {
    /// Something else should stand here. The text describes it, for people.
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("this statement has no `;`")]
    NoSemicolon,
    #[error("this `;` ends no statement; remove it")]
    StraySemicolon,
    #[error("no `;` can follow this")]
    NeedlessSemicolon,
    #[error("ptxas runs no preprocessor; run `cpp` on the file first")]
    Preprocessor,
    #[error("this string never ends")]
    UnclosedString,
    #[error("this comment never ends")]
    UnclosedComment,
    #[error("this block is never closed; is the file cut short?")]
    UnclosedBlock,
    #[error("a label must be a plain name")]
    BadLabel,
    #[error("`{0}` starts no directive")]
    UnknownDirective(Box<str>),
    #[error("write a negative offset as `+-`")]
    NegativeOffset,
    #[error("this is no number of PTX")]
    BadNumber,
    #[error("this divides by zero")]
    DivisionByZero,
    #[error("an operator takes two integers, or two floats that are not written `0f…`")]
    MixedOperands,
    #[error("this sign cannot stand before this float")]
    SignOfFloat,
    #[error("this expression is nested too deeply")]
    TooDeep,
    #[error("nothing can be declared as `{0}`; use a `.b`, `.u`, `.s` or `.f` type, or `.pred`")]
    UnknownType(Box<str>),
    #[error("an alignment must be a power of two")]
    BadAlignment,
    #[error("a label needs `.b32` or `.b64`")]
    NarrowLabel,
    #[error("this number does not fit `{0}`")]
    DoesNotFit(Type),
    /// Inline assembly names an operand beyond the `count` that it has.
    #[error("`{word}` is out of range: the statement has {}", operand_range(*.count))]
    NoSuchOperand { word: Box<str>, count: usize },
    #[error("a constant is needed here, and `{word}` is a register, bound with {written}")]
    RegisterForConstant { word: Box<str>, written: Box<str> },
}

impl ErrorKind {
    pub fn at(self, span: Span) -> SyntaxError {
        SyntaxError { span, kind: self }
    }
}

fn operand_range(count: usize) -> String {
    match count {
        0 => "no operands".to_owned(),
        1 => "only `%0`".to_owned(),
        count => format!("`%0` to `%{}`", count - 1),
    }
}

pub(crate) type Parsed<T> = Result<T, SyntaxError>;
