//! What threads that run different code, such as a producer and its consumers, do for each other.

use itertools::Itertools;
use ptxgen_isa_model::ordering::Queue;
use rustc_hash::FxHashMap;

use super::pending::Flight;
use crate::budget::Budget;
use crate::trace::{Awaited, Channel, Event, Signal, Trace, What};
use crate::values::Threads;

/// Only the first phases of a channel are paired, since later ones depend on how often loops run.
const PAIRED_PHASES: i64 = 2;

pub(super) struct Roles<'t> {
    trace: &'t Trace<'t>,
    budget: &'t Budget,
    /// The distinct waits on mbarriers.
    waits: Vec<(Channel, &'t Event)>,
    /// One commit or wait of each queue, for each set of threads that has any.
    completions: Vec<(Queue, &'t Event)>,
    /// The distinct releases by threads that have a proxy fence somewhere.
    fenced_releases: Vec<(Channel, &'t Event)>,
    /// The mbarriers that commits signal.
    commit_signals: Vec<Channel>,
    pub last_commits: FxHashMap<Queue, usize>,
    grid_waits: Vec<&'t Event>,
    /// The phase that each release arrives in, and that each acquire is the first to wait for.
    pub phases: FxHashMap<usize, (Channel, i64)>,
}

pub(super) fn channel_of(signal: Signal) -> Channel {
    match signal {
        Signal::Own(address) => Channel::Mbarrier(address),
        Signal::Peer => Channel::PeerMbarrier,
    }
}

impl<'t> Roles<'t> {
    pub fn new(trace: &'t Trace<'t>, budget: &'t Budget) -> Self {
        let fences = trace
            .events
            .iter()
            .filter(|it| matches!(it.what, What::ProxyFence));
        let fencers = fences.map(|it| it.threads.clone()).reduce(|a, b| a.or(&b));
        let (mut waits, mut releases) = (Vec::new(), Vec::new());
        let (mut commit_signals, mut grid_waits) = (Vec::new(), Vec::new());
        let (mut last_commits, mut completions) = (FxHashMap::default(), Vec::new());
        for (index, event) in trace.events.iter().enumerate() {
            let has_fence = || fencers.as_ref().is_some_and(|it| it.meets(&event.threads));
            match event.what {
                What::Acquire(channel @ Channel::Mbarrier(_), _) => waits.push((channel, event)),
                What::Release(channel) if has_fence() => releases.push((channel, event)),
                What::Commit(queue, signal) => {
                    last_commits.insert(queue, index);
                    completions.push((queue, event));
                    commit_signals.extend(signal.map(channel_of));
                }
                What::Wait(Queue::EarlierGrids, _) => grid_waits.push(event),
                What::Wait(queue, _) => completions.push((queue, event)),
                _ => {}
            }
        }
        let completions = completions
            .into_iter()
            .unique_by(|&(queue, event)| (queue, &event.threads));
        Self {
            trace,
            budget,
            waits: distinct(waits),
            completions: completions.collect(),
            fenced_releases: distinct(releases),
            commit_signals: commit_signals.into_iter().unique().collect(),
            last_commits,
            grid_waits: grid_waits
                .into_iter()
                .unique_by(|&it| (it.spelling, &it.threads))
                .collect(),
            phases: phases_of(&trace.events),
        }
    }

    fn any_elsewhere(&self, events: &[(Channel, &Event)], channel: Channel, here: &Event) -> bool {
        self.budget.spend(events.len() / 8);
        let mut on_channel = events.iter().filter(|(other, _)| other.may_be(channel));
        on_channel.any(|(_, event)| !self.trace.share_a_thread(event, here))
    }

    /// Whether threads that do not run `here` may wait for a signal.
    pub fn is_awaited_elsewhere(&self, signal: Signal, here: &Event) -> bool {
        signal == Signal::Peer || self.any_elsewhere(&self.waits, channel_of(signal), here)
    }

    /// Whether an acquire or a poll may follow the wait for an operation by threads in another branch.
    pub fn may_bring_a_wait(&self, flight: Flight, start: &Event, acquire: &Event) -> bool {
        self.budget
            .spend((self.waits.len() + self.completions.len()) / 2);
        let is_elsewhere = |event: &Event| !event.threads.meets(&acquire.threads);
        match flight.signal {
            Some(signal) => self
                .waits
                .iter()
                .any(|&(channel, event)| channel.may_be(channel_of(signal)) && is_elsewhere(event)),
            None => self.completions.iter().any(|&(queue, event)| {
                queue == flight.queue && event.threads.meets(&start.threads) && is_elsewhere(event)
            }),
        }
    }

    /// Whether an acquire may follow the proxy fence of threads that run other code.
    pub fn may_bring_a_fence(&self, channel: Channel, acquire: &Event) -> bool {
        self.any_elsewhere(&self.fenced_releases, channel, acquire)
    }

    pub fn is_signalled_by_a_commit(&self, channel: Channel) -> bool {
        self.budget.spend(self.commit_signals.len() / 8);
        self.commit_signals.iter().any(|it| it.may_be(channel))
    }

    pub fn has_grid_wait(&self) -> bool {
        !self.grid_waits.is_empty()
    }

    /// Whether an acquire may follow a wait for earlier grids by threads that run other code.
    pub fn may_follow_grids(&self, acquire: &Event) -> bool {
        self.budget.spend(self.grid_waits.len() / 8);
        self.grid_waits
            .iter()
            .any(|it| !self.trace.share_a_thread(it, acquire))
    }
}

/// Keeps one round of each statement. A called function's statement counts again for each role that runs it.
fn distinct(all: Vec<(Channel, &Event)>) -> Vec<(Channel, &Event)> {
    let all = all.into_iter();
    all.unique_by(|&(channel, event)| (channel, event.spelling, &event.threads))
        .collect()
}

fn phases_of(events: &[Event]) -> FxHashMap<usize, (Channel, i64)> {
    let mut arrivals = FxHashMap::<(Channel, &Threads), i64>::default();
    let mut awaited = FxHashMap::<(Channel, &Threads), i64>::default();
    let mut phases = FxHashMap::default();
    for (index, event) in events.iter().enumerate() {
        let (channel, phase) = match event.what {
            What::Release(channel @ (Channel::Barrier(Some(_)) | Channel::Mbarrier(Some(_)))) => {
                let count = arrivals.entry((channel, &event.threads)).or_default();
                *count += 1;
                (channel, *count - 1)
            }
            What::Acquire(channel @ Channel::Barrier(Some(_)), _) => (
                channel,
                arrivals
                    .get(&(channel, &event.threads))
                    .map_or(0, |it| it - 1),
            ),
            // A first wait for parity 1 passes at once, as if a phase had come before the first.
            What::Acquire(
                channel @ Channel::Mbarrier(Some(_)),
                Awaited {
                    parity: Some(parity),
                    ..
                },
            ) => {
                let phase = awaited.entry((channel, &event.threads)).or_insert(-1);
                if *phase & 1 == parity & 1 {
                    continue;
                }
                *phase += 1;
                (channel, *phase)
            }
            _ => continue,
        };
        if phase < PAIRED_PHASES {
            phases.insert(index, (channel, phase));
        }
    }
    phases
}
