//! What barriers and mbarriers carry from one thread to another.

use super::flow::Flow;
use super::pending::{Fact, Lack, MOST_FACTS, Pending};
use super::roles::channel_of;
use crate::trace::{Channel, Event, What};
use crate::values::MOST_THREADS;

impl Flow<'_> {
    pub fn has_imports(&self) -> bool {
        self.roles.phases.iter().any(|(&index, phase)| {
            let event = &self.trace.events[index];
            let mut facts = self.exports.get(phase).into_iter().flatten();
            matches!(event.what, What::Acquire(..))
                && facts.any(|it| !it.informed.meets(&event.threads))
        })
    }

    /// Notes what threads that run other code learn from a release.
    pub fn release(&mut self, index: usize, state: &Pending) {
        let Some(&phase) = self.roles.phases.get(&index) else {
            return;
        };
        let event = &self.trace.events[index];
        let is_only_arrival = !self.roles.is_signalled_by_a_commit(phase.0);
        let is_exported = |fact: &&Fact| {
            let is_by_same_threads = self.trace.events[fact.event].threads.meets(&event.threads);
            let is_left = match fact.lack {
                Lack::Fence {
                    is_synchronised, ..
                } => is_by_same_threads || is_synchronised,
                Lack::Wait(flight) => {
                    is_by_same_threads && is_only_arrival && flight.signal.is_none()
                }
                Lack::GridWait => false,
            };
            is_left && self.surely_follows(fact, event)
        };
        let facts: Vec<Fact> = state.facts.iter().filter(is_exported).cloned().collect();
        let exports = self.exports.entry(phase).or_default();
        exports.extend(facts);
        exports.truncate(MOST_FACTS);
    }

    pub fn acquire(&mut self, index: usize, channel: Channel, group: usize, state: &mut Pending) {
        let event = &self.trace.events[index];
        if channel == Channel::Warp {
            for fact in &mut state.facts {
                fact.informed = fact
                    .informed
                    .or(&fact.informed.whole_warps().and(&event.threads));
            }
            return;
        }
        state.follows_grids |= self.roles.may_follow_grids(event);
        let may_bring_a_fence =
            self.uses_async_proxy && self.roles.may_bring_a_fence(channel, event);
        state.settle(|fact| {
            let is_informed = fact.informed.meets(&event.threads);
            if is_informed {
                fact.informed = fact.informed.or(&event.threads);
                fact.group = fact.group.max(group);
            }
            let is_repeated = fact
                .import
                .is_some_and(|it| is_same_wait(&self.trace.events[it], event));
            if is_repeated {
                return false;
            }
            match &mut fact.lack {
                Lack::Fence {
                    is_synchronised, ..
                } => {
                    *is_synchronised |= is_informed;
                    may_bring_a_fence
                }
                Lack::Wait(flight) => {
                    let is_signalled = flight
                        .signal
                        .is_some_and(|it| channel_of(it).may_be(channel));
                    is_signalled || self.may_be_passed_on(fact, event)
                }
                Lack::GridWait => false,
            }
        });
        if self.is_importing {
            self.import(index, state);
        }
    }

    /// Whether other threads may have waited for a fact's operation, and then let this acquire or poll go on.
    pub fn may_be_passed_on(&self, fact: &Fact, event: &Event) -> bool {
        let Lack::Wait(flight) = fact.lack else {
            return false;
        };
        let start = &self.trace.events[fact.event];
        flight.is_awaited_elsewhere
            || fact.import.is_some()
            || self.roles.may_bring_a_wait(flight, start, event)
    }

    /// Adds what other threads left pending when they let this acquire go on.
    fn import(&mut self, index: usize, state: &mut Pending) {
        let (event, phase) = (&self.trace.events[index], self.roles.phases.get(&index));
        let exports = phase
            .and_then(|it| self.exports.get(it))
            .into_iter()
            .flatten();
        let foreign = exports.filter(|it| !it.informed.meets(&event.threads));
        for mut fact in foreign.cloned().collect::<Vec<_>>() {
            self.budget.spend(1);
            if let Lack::Fence {
                is_synchronised, ..
            } = &mut fact.lack
            {
                *is_synchronised = true;
            }
            state.add(Fact {
                serial: self.next_serial(),
                informed: event.threads.clone(),
                group: MOST_THREADS,
                import: Some(index),
                ..fact
            });
        }
    }
}

/// Whether two acquires wait for one phase of an mbarrier, as the tries of a loop do.
fn is_same_wait(earlier: &Event, later: &Event) -> bool {
    match (&earlier.what, &later.what) {
        (What::Acquire(a @ Channel::Mbarrier(_), first), What::Acquire(b, second)) => {
            a == b && first.parity == second.parity
        }
        _ => false,
    }
}
