//! What inline assembly adds to PTX: operands that the host language binds, and text that it computes.

use crate::types::Type;

/// The mark that stands in inline assembly for a part that is not known. It reads as part of a name.
pub const HOLE: &str = "$__$";

/// One entry in the operand list of an `asm` statement. The text calls it `%` and its index.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct AsmOperand {
    /// The entry as the source has it: `"=r"`, or `out(reg32)`.
    pub written: String,
    pub holds: Holds,
    pub is_output: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holds {
    Register(Type),
    /// A constant, with its value if the source shows that.
    Constant(Option<i64>),
    Unknown,
}

/// The index of the operand that a name such as `%3` stands for.
pub fn placeholder(name: &str) -> Option<usize> {
    name.strip_prefix('%')?.parse().ok()
}
