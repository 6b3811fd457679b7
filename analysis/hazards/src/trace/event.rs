//! The events of a program, in a graph with no cycle.

use std::ops::Range;

use ptxgen_isa_model::ordering::Queue;
use ptxgen_syntax::Span;

use super::access::Access;
use crate::program::Program;
use crate::values::{Condition, Conditions, Sum, Threads, Values};

pub(crate) struct Trace<'p> {
    pub program: &'p Program<'p>,
    /// An event comes after all that can precede it in a thread.
    pub events: Vec<Event>,
    pub nodes: Vec<Node>,
    pub values: Values<'p>,
    pub conditions: Conditions,
    /// What stands for the block's rank in its cluster.
    pub rank: Sum,
}

/// Some events that follow each other.
pub(crate) struct Node {
    /// The nodes that come directly before this one.
    pub predecessors: Vec<usize>,
    pub events: Range<usize>,
}

pub(crate) struct Event {
    pub spelling: Span,
    pub threads: Threads,
    pub condition: Condition,
    /// The event is conditional within the last round of a loop. A pipeline leaves out just such events at its end.
    pub is_doubtful: bool,
    pub what: What,
}

pub(crate) enum What {
    /// An access that is complete when the next statement runs.
    Access(Access),
    Start(Start),
    /// A commit closes a group, unless it has a signal.
    Commit(Queue, Option<Signal>),
    /// A wait, with the number of groups that may stay in flight if that is known.
    Wait(Queue, Option<i64>),
    /// A use of a result of the event with the number `start`.
    Use {
        start: usize,
        /// Whether the use is a store that may be to local memory.
        is_spill: bool,
    },
    ProxyFence,
    Release(Channel),
    Acquire(Channel, Awaited),
    /// A change to the bytes that an mbarrier expects, if the mbarrier and the number are known.
    Expect(Option<(i64, i64)>),
    /// A strong read in a loop, by which a block may wait for another's flag.
    Poll,
    /// Some rounds of a loop are left out here.
    Gap,
    UnknownCall,
    Exit,
}

/// What an acquire waits for, as far as that is known.
#[derive(Clone, Copy)]
pub(crate) struct Awaited {
    pub parity: Option<i64>,
    /// The threads that run the acquire meet in groups of so many.
    pub group: usize,
}

/// An operation that stays in flight.
pub(crate) struct Start {
    pub queue: Queue,
    pub is_of_async_proxy: bool,
    pub accesses: Vec<Access>,
    pub signal: Option<Signal>,
    /// How many bytes the signal counts, if that is known.
    pub bytes: Option<i64>,
}

/// The mbarrier that is told when an operation is complete.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Signal {
    /// One of the block's own, with its address if that is known.
    Own(Option<i64>),
    Peer,
}

/// What threads synchronise through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Channel {
    Warp,
    /// A barrier of the block, with its number if that is known.
    Barrier(Option<i64>),
    Cluster,
    /// One of the block's own mbarriers, with its address if that is known.
    Mbarrier(Option<i64>),
    PeerMbarrier,
}

impl Channel {
    pub fn may_be(self, other: Self) -> bool {
        match (self, other) {
            (Self::Barrier(a), Self::Barrier(b)) | (Self::Mbarrier(a), Self::Mbarrier(b)) => {
                a.is_none() || b.is_none() || a == b
            }
            (Self::PeerMbarrier, Self::Mbarrier(_)) | (Self::Mbarrier(_), Self::PeerMbarrier) => {
                true
            }
            _ => self == other,
        }
    }
}

impl Event {
    pub fn accesses(&self) -> &[Access] {
        match &self.what {
            What::Access(access) => std::slice::from_ref(access),
            What::Start(start) => &start.accesses,
            _ => &[],
        }
    }

    pub fn start(&self) -> Option<&Start> {
        match &self.what {
            What::Start(start) => Some(start),
            _ => None,
        }
    }
}

impl Trace<'_> {
    /// Whether some thread surely can run both events.
    pub fn share_a_thread(&self, a: &Event, b: &Event) -> bool {
        a.threads.meets(&b.threads) && self.conditions.are_compatible(a.condition, b.condition)
    }

    pub fn has(&self, test: impl Fn(&What) -> bool) -> bool {
        self.events.iter().any(|it| test(&it.what))
    }
}
