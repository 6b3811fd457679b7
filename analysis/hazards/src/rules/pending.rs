//! The accesses that still lack their fence or their wait, at one point of a trace.

use itertools::{EitherOrBoth, Itertools};
use ptxgen_isa_model::ordering::Queue;

use crate::trace::Signal;
use crate::values::Threads;

/// With more facts than this, an old one is forgotten.
pub(super) const MOST_FACTS: usize = 192;

#[derive(Clone)]
pub(super) struct Fact {
    /// Facts are numbered in the order in which they are made.
    pub serial: usize,
    pub event: usize,
    /// The threads for which the event has happened.
    pub informed: Threads,
    /// Threads have kept in step since the event in groups of so many. Other groups may run the same code at another time.
    pub group: usize,
    /// The acquire by which the fact came from threads that run other code.
    pub import: Option<usize>,
    pub lack: Lack,
}

#[derive(Clone)]
pub(super) enum Lack {
    Fence {
        /// The threads that made the access, and have had no fence since.
        threads: Threads,
        /// Whether a barrier has followed, after which one thread's fence serves for all.
        is_synchronised: bool,
    },
    Wait(Flight),
    /// A load has come before any wait for earlier grids.
    GridWait,
}

#[derive(Clone, Copy)]
pub(super) struct Flight {
    pub queue: Queue,
    /// The number of groups that were committed after the operation's own, if it is in one.
    pub later_groups: Option<u32>,
    pub signal: Option<Signal>,
    /// Whether other threads wait for the signal, and may pass that on through any barrier.
    pub is_awaited_elsewhere: bool,
}

#[derive(Clone, Default)]
pub(super) struct Pending {
    /// The facts are sorted by their numbers.
    pub facts: Vec<Fact>,
    /// A bit for each fact that is settled on some path to here.
    settled: Vec<u64>,
    /// The queues that may have a group which no wait has covered.
    pub with_groups: Vec<Queue>,
    /// Whether some path to here has waited for earlier grids.
    pub follows_grids: bool,
}

impl Pending {
    /// The work of copying the state, or of looking through it.
    pub fn size(&self) -> usize {
        1 + self.facts.len() / 8 + self.settled.len() / 16
    }

    pub fn add(&mut self, fact: Fact) {
        if self.facts.len() >= MOST_FACTS {
            let mut places = self.facts.iter();
            let oldest = places.position(|it| !matches!(it.lack, Lack::Wait(_)));
            let forgotten = self.facts.remove(oldest.unwrap_or(0));
            mark(&mut self.settled, forgotten.serial);
        }
        self.facts.push(fact);
    }

    /// Lets `update` change each fact, and settles those for which it returns true.
    pub fn settle(&mut self, mut update: impl FnMut(&mut Fact) -> bool) {
        self.facts.retain_mut(|fact| {
            let is_settled = update(fact);
            if is_settled {
                mark(&mut self.settled, fact.serial);
            }
            !is_settled
        });
    }

    /// Applies a proxy fence of some threads. One lane's fence is taken to serve its warp.
    pub fn fence(&mut self, fencers: &Threads) {
        let warps = fencers.whole_warps();
        self.settle(|fact| match &mut fact.lack {
            Lack::Fence {
                is_synchronised: true,
                ..
            } => fact.informed.meets(&warps),
            Lack::Fence { threads, .. } => {
                *threads = threads.without(&warps);
                threads.is_empty()
            }
            _ => false,
        });
    }

    /// Adds another path. The two may never both be possible, so each fact gets the better of its two states.
    pub fn join(&mut self, other: &Self) {
        self.settled
            .resize(self.settled.len().max(other.settled.len()), 0);
        for (own, other) in self.settled.iter_mut().zip(&other.settled) {
            *own |= other;
        }
        let own = std::mem::take(&mut self.facts).into_iter();
        for pair in own.merge_join_by(&other.facts, |a, b| a.serial.cmp(&b.serial)) {
            let fact = match pair {
                EitherOrBoth::Both(own, other) => own.joined(other),
                EitherOrBoth::Left(own) => own,
                EitherOrBoth::Right(other) => other.clone(),
            };
            let word = self.settled.get(fact.serial / 64);
            if word.is_none_or(|it| it >> (fact.serial % 64) & 1 == 0) {
                self.add(fact);
            }
        }
        self.with_groups.extend(&other.with_groups);
        self.with_groups.sort();
        self.with_groups.dedup();
        self.follows_grids |= other.follows_grids;
    }
}

fn mark(bits: &mut Vec<u64>, serial: usize) {
    bits.resize(bits.len().max(serial / 64 + 1), 0);
    bits[serial / 64] |= 1 << (serial % 64);
}

impl Fact {
    fn joined(mut self, other: &Self) -> Self {
        self.informed = self.informed.or(&other.informed);
        self.group = self.group.max(other.group);
        match (&mut self.lack, &other.lack) {
            (
                Lack::Fence {
                    threads,
                    is_synchronised,
                },
                Lack::Fence {
                    threads: others,
                    is_synchronised: is_other_synchronised,
                },
            ) => {
                *threads = threads.and(others);
                *is_synchronised |= is_other_synchronised;
            }
            (Lack::Wait(flight), Lack::Wait(other)) => {
                flight.later_groups = flight.later_groups.max(other.later_groups);
                if let Some(signal) = other.signal {
                    flight.add_signal(signal, other.is_awaited_elsewhere);
                }
            }
            _ => {}
        }
        self
    }
}

impl Flight {
    /// An operation with several signals is taken as complete after a wait on any mbarrier.
    pub fn add_signal(&mut self, signal: Signal, is_awaited_elsewhere: bool) {
        self.signal = match self.signal {
            Some(earlier) if earlier != signal => Some(Signal::Own(None)),
            _ => Some(signal),
        };
        self.is_awaited_elsewhere |= is_awaited_elsewhere;
    }
}
