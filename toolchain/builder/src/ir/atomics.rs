//! The read-modify-write atomics of the IR.

use super::body::Instruction;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Atomic {
    /// LLVM's name for the operation: `xchg`, `umax` or `cmpxchg`.
    pub operation: String,
    pub is_64_bit: bool,
    /// The operand, if that is a constant which reaches the PTX unchanged.
    pub constant: Option<i64>,
    pub ordering: Ordering,
}

/// The default is `Relaxed`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Ordering {
    pub acquires: bool,
    pub releases: bool,
    pub is_sequential: bool,
}

impl Ordering {
    /// The weakest ordering that is as strong as all these words of the IR or of PTX ask for.
    pub fn named<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut ordering = Self::default();
        for word in words {
            ordering.acquires |= matches!(word, "acquire" | "acq_rel" | "seq_cst");
            ordering.releases |= matches!(word, "release" | "acq_rel" | "seq_cst");
            ordering.is_sequential |= word == "seq_cst";
        }
        ordering
    }

    /// The weakest ordering that is as strong as both.
    pub fn with(self, other: Self) -> Self {
        Self {
            acquires: self.acquires || other.acquires,
            releases: self.releases || other.releases,
            is_sequential: self.is_sequential || other.is_sequential,
        }
    }
}

impl Atomic {
    /// Reads an instruction such as `atomicrmw volatile add ptr %p, i32 1 acquire, align 4`.
    pub(super) fn read(instruction: &Instruction<'_>) -> Self {
        let mut words = instruction.text.split([' ', ',']);
        let ordering = Ordering::named(words.clone());
        let operation = match instruction.opcode {
            "cmpxchg" => "cmpxchg",
            _ => words.find(|word| *word != "volatile").unwrap_or_default(),
        };
        let operand = instruction.operands().pop().unwrap_or_default();
        let (value_type, value) = operand.split_once(' ').unwrap_or_default();
        // A narrower value is shifted into its place in a word, and `sub` adds the opposite.
        let constant = if matches!(value_type, "i32" | "i64") && operation != "sub" {
            value.split(' ').next().and_then(|word| word.parse().ok())
        } else {
            None
        };
        Self {
            operation: operation.to_owned(),
            is_64_bit: matches!(value_type, "i64" | "ptr" | "double"),
            constant,
            ordering,
        }
    }
}
