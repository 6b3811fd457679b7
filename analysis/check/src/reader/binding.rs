//! What inline assembly adds to PTX: operands that the host language binds, and text that it computes.

use super::types::Type;

/// Stands in the text of a fragment for a part that is not known. It reads as part of a name.
pub(crate) const HOLE: &str = "$__$";

/// One entry in the operand list of an `asm` statement. The text calls it `%` and its index.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Binding {
    /// As the source has it: `"=r"`, or `out(reg32)`.
    pub written: String,
    pub holds: Holds,
    pub is_output: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Holds {
    Register(Type),
    /// With its value, if the source shows it.
    Constant(Option<i64>),
    Unknown,
}

/// The index of the operand that a name such as `%3` stands for.
pub(crate) fn placeholder(name: &str) -> Option<usize> {
    name.strip_prefix('%')?.parse().ok()
}
