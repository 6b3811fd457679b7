//! Commits, waits, and the uses that come before them.

use ptxgen_isa_model::ordering::{ORDERING, Queue};

use super::flow::Flow;
use super::pending::{Fact, Flight, Lack, Pending};
use super::words::{self, Progress};
use crate::trace::{Access, Event, Signal};

impl Flow<'_> {
    pub fn check_waits(&mut self, event: &Event, access: &Access, state: &mut Pending) {
        let later_queue = event.start().map(|it| it.queue);
        let found = state.facts.iter().rev().find_map(|fact| {
            let (Lack::Wait(flight), start) = (&fact.lack, &self.trace.events[fact.event]) else {
                return None;
            };
            // Tensor operations run in order. Two copies to one place mostly bring the same bytes, or exclude each other.
            let is_exempt = |earlier: &Access| {
                later_queue == Some(flight.queue)
                    && (flight.queue == Queue::TensorOperations
                        || (earlier.writes && access.writes))
            };
            let mut accesses = start.accesses().iter().filter(|it| !is_exempt(it));
            let earlier = accesses.find(|it| {
                self.overlaps
                    .conflict(it, &start.threads, access, fact.group)
            })?;
            self.surely_follows(fact, event)
                .then_some((start, earlier, *flight))
        });
        if let Some((start, earlier, flight)) = found {
            let pair = [(start, earlier), (event, access)];
            (self.findings).add(words::missing_wait(
                pair,
                flight.queue,
                progress(flight),
                self.trace,
            ));
            settle_queue(flight.queue, state);
        }
    }

    pub fn commit(
        &mut self,
        event: &Event,
        queue: Queue,
        signal: Option<Signal>,
        state: &mut Pending,
    ) {
        let signal = signal.map(|it| (it, self.roles.is_awaited_elsewhere(it, event)));
        if !state.with_groups.contains(&queue) {
            state.with_groups.push(queue);
        }
        state.settle(|fact| {
            let is_by_same_threads = self.trace.events[fact.event].threads.meets(&event.threads);
            match (&mut fact.lack, signal) {
                (Lack::Wait(flight), _) if flight.queue != queue || !is_by_same_threads => {}
                (Lack::Wait(flight), Some((signal, is_awaited))) => {
                    flight.add_signal(signal, is_awaited)
                }
                (Lack::Wait(flight), None) => {
                    flight.later_groups =
                        Some(flight.later_groups.map_or(0, |it| it.saturating_add(1)));
                }
                _ => {}
            }
            false
        });
    }

    pub fn wait(&mut self, index: usize, queue: Queue, groups: Option<i64>, state: &mut Pending) {
        let event = &self.trace.events[index];
        let has_groups = ORDERING.statements(queue).commit.is_some();
        let last_commit = self.roles.last_commits.get(&queue);
        // A wait may be meant for earlier groups alone. But only a `cp.async` may stay uncommitted to the end.
        let is_for_earlier_groups = state.with_groups.contains(&queue)
            && (queue == Queue::Copies || last_commit > Some(&index));
        if has_groups && !is_for_earlier_groups && (groups == Some(0) || last_commit.is_none()) {
            let is_open = |fact: &&Fact| {
                let is_by_same_threads = self
                    .trace
                    .share_a_thread(&self.trace.events[fact.event], event);
                matches!(fact.lack, Lack::Wait(it) if it.queue == queue && progress(it) == Progress::Uncommitted)
                    && is_by_same_threads
            };
            if let Some(fact) = state.facts.iter().rev().find(is_open) {
                let start = &self.trace.events[fact.event];
                self.findings
                    .add(words::missing_commit(start, event, queue));
                settle_queue(queue, state);
            }
        }
        if groups == Some(0) {
            state.with_groups.retain(|&it| it != queue);
        }
        state.settle(|fact| {
            let maker = &self.trace.events[fact.event];
            let is_by_same_threads = maker.threads.meets(&event.threads);
            match fact.lack {
                Lack::Wait(flight) if flight.queue == queue && is_by_same_threads => {
                    match flight.later_groups {
                        Some(later) => groups.is_none_or(|it| it <= later.into()),
                        None => !has_groups,
                    }
                }
                // Loads that fed a product, or a store to tensor memory, are complete when that is.
                Lack::Fence { .. } if matches!(queue, Queue::Products | Queue::TensorStores) => {
                    is_by_same_threads && maker.accesses().iter().all(|it| !it.writes)
                }
                _ => false,
            }
        });
    }

    pub fn use_result(&mut self, start: usize, is_spill: bool, event: &Event, state: &mut Pending) {
        let (maker, conditions) = (&self.trace.events[start], &self.trace.conditions);
        // The register itself shows that the use follows the operation.
        let follows = || {
            maker.threads.meets(&event.threads)
                && !conditions.exclude_each_other(maker.condition, event.condition)
        };
        let found = state.facts.iter().find_map(|fact| match fact.lack {
            Lack::Wait(flight) if fact.event == start && follows() => Some(flight),
            _ => None,
        });
        if let Some(flight) = found {
            let finding = match flight.queue {
                Queue::Products if is_spill => words::early_spill(maker, event),
                queue => words::early_use(maker, event, queue, progress(flight)),
            };
            self.findings.add(finding);
            match flight.queue {
                Queue::TensorLoads => state.settle(|fact| fact.event == start),
                queue => settle_queue(queue, state),
            }
        }
    }
}

fn progress(flight: Flight) -> Progress {
    match (flight.signal, flight.later_groups) {
        (None, Some(later)) => Progress::Grouped(later),
        (None, None) if ORDERING.statements(flight.queue).commit.is_some() => Progress::Uncommitted,
        _ => Progress::Awaitable,
    }
}

/// After a report, the rest is checked as if the wait were there.
fn settle_queue(queue: Queue, state: &mut Pending) {
    state.settle(|fact| matches!(fact.lack, Lack::Wait(it) if it.queue == queue));
}
