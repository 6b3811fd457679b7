//! A value, as a part that is known in each thread and a sum of symbols.

use itertools::Itertools;

use super::integer::{Integer, Operator};

/// A value is the sum of its three parts. Only as many low bits count as its register has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Value {
    /// The part that is not known.
    pub sum: Sum,
    /// The part that differs between threads.
    pub table: Option<u32>,
    pub constant: i64,
    pub origin: Option<Origin>,
}

/// Multiples of symbols, added up. The default has none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sum(pub(super) u32);

/// What a value is an address in, or is computed from the address of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// One of the program's shared variables.
    Shared(u32),
    /// The shared memory of another block, with that block's rank if it is known.
    Peer(Option<u8>),
    /// The tensor memory whose address was written to this shared address.
    Tensor(u32),
    Global,
    /// Memory that no other thread writes.
    Private,
}

/// A number that is not known, but is the same wherever it is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Fixed {
    /// The address of what is declared at this offset.
    Address {
        place: usize,
        align: i64,
    },
    /// What a parameter or a constant holds at this address.
    Contents(Value),
    Thread(usize),
    BlockSize(usize),
    Rank,
    Special(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    Unknown(u32),
    Fixed(Fixed),
    Result(Operator, Integer, Value, Value),
}

/// What a value may depend on. Each fixed number has a bit, which it may share with others.
pub(super) type Roots = u64;
/// The value was computed from a shared address.
pub(super) const SHARED_ROOT: Roots = 1 << 63;

impl Value {
    pub fn number(constant: i64) -> Self {
        Self {
            constant,
            ..Self::default()
        }
    }

    /// Whether the value is known in every thread.
    pub fn is_known(self) -> bool {
        self.sum == Sum::default()
    }

    pub fn as_number(self) -> Option<i64> {
        (self.is_known() && self.table.is_none()).then_some(self.constant)
    }

    pub fn with_origin(self, origin: Option<Origin>) -> Self {
        Self { origin, ..self }
    }

    pub(super) fn known_part(self) -> Self {
        let (sum, origin) = (Sum::default(), None);
        Self {
            sum,
            origin,
            ..self
        }
    }

    pub(super) fn table_part(self) -> Self {
        Self {
            table: self.table,
            ..Self::default()
        }
    }
}

/// The origin of what is computed from two values.
pub(super) fn joint_origin(a: Value, b: Value) -> Option<Origin> {
    let origins = a.origin.into_iter().chain(b.origin);
    origins.dedup().exactly_one().ok()
}
