//! What a step reads.

#[derive(Debug, Clone, Copy)]
pub(crate) struct Input {
    pub source: Source,
    pub offset: i64,
    pub is_negated: bool,
    pub is_in_brackets: bool,
}

impl Input {
    pub fn of(source: Source) -> Self {
        Self {
            source,
            offset: 0,
            is_negated: false,
            is_in_brackets: false,
        }
    }

    pub fn register(&self) -> Option<usize> {
        match self.source {
            Source::Register(register) => Some(register),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Register(usize),
    Constant(i64),
    /// The address of one of the program's shared variables.
    Shared(usize),
    /// The address of a global variable, which is known by where it is declared, and its alignment.
    Global(usize, i64),
    /// The address of a parameter, a constant table or a local variable, which is known in the same way.
    Private(usize),
    Special(Special),
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Special {
    /// An axis of `%tid`.
    Thread(usize),
    /// An axis of `%ntid`.
    BlockSize(usize),
    Lane,
    Warp,
    /// The block's rank in its cluster.
    Rank,
    /// Another number that is fixed for a block, which is known by where the program first names it.
    Fixed(usize),
}
