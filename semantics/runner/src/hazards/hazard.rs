//! A hazard, as a caller gets it.

use crate::source::Place;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum HazardKind {
    /// Nothing orders two accesses to the same bytes, and one of them writes.
    Race,
    /// Two accesses are ordered, but go through different proxies with no fence between them.
    Proxy,
    /// Memory or a register is used before the asynchronous operation on it is waited for.
    InFlight,
    /// The threads of a barrier or a collective do not all reach the same statement.
    Divergence,
    Mbarrier,
    /// A value that was never written reaches a result, an address or a branch.
    Uninitialized,
    /// A tile is not aligned as its copy or its swizzle needs.
    Address,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hazard {
    pub kind: HazardKind,
    /// Whether PTX forbids this, but it does no harm on a GPU.
    pub is_tolerated: bool,
    /// What is wrong, without the threads and the places.
    pub message: String,
    /// What would fix it, with the statement in backquotes.
    pub cure: String,
    /// The access at which the hazard shows.
    pub access: Participant,
    /// The access that it conflicts with, if there is one.
    pub other: Option<Participant>,
}

/// One thread at one statement.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Participant {
    pub block: [u32; 3],
    pub thread: [u32; 3],
    pub place: Place,
    /// A noun for what the thread does there, such as "write" or "arrival".
    pub does: String,
}
