//! Finds the exits of a block whose shared memory a peer may still use.

use super::findings::{Finding, Findings};
use crate::budget::Budget;
use crate::hazard::HazardKind;
use crate::trace::{Channel, Event, Memory, Signal, Trace, What};

pub(super) fn check(trace: &Trace<'_>, budget: &Budget, findings: &mut Findings) {
    let events = &trace.events;
    let is_cluster_wait = |it: &Event| matches!(it.what, What::Acquire(Channel::Cluster, _));
    let last_wait = events.iter().rposition(is_cluster_wait);
    let has_waits = trace.has(|it| matches!(it, What::Acquire(Channel::Mbarrier(_), _)));
    // Whatever can tell the owner that the access is over may keep the owner from its exit.
    let mut messages = Vec::new();
    for (index, event) in events.iter().enumerate() {
        let tells = match &event.what {
            What::Release(Channel::Cluster) => Some(index) < last_wait,
            What::Release(Channel::PeerMbarrier | Channel::Mbarrier(None)) => has_waits,
            What::Poll => true,
            What::Start(start) => has_waits && start.signal == Some(Signal::Peer),
            _ => false,
        };
        if tells {
            messages.push((index, event));
        }
    }
    for (index, event) in events.iter().enumerate() {
        let mut accesses = event.accesses().iter();
        let Some(access) = accesses.find(|it| matches!(it.memory, Memory::Peer(_))) else {
            continue;
        };
        let (Memory::Peer(rank), false) = (access.memory, event.is_doubtful) else {
            continue;
        };
        budget.spend(messages.len() + events.len() / 16);
        if budget.is_spent() {
            return;
        }
        let may_follow = |&(place, message): &(usize, &Event)| {
            place >= index || !trace.share_a_thread(message, event)
        };
        let exit = if messages.iter().any(may_follow) {
            rank.and_then(|rank| early_exit(trace, index, rank))
        } else {
            events[index..]
                .iter()
                .find(|it| matches!(it.what, What::Exit))
        };
        if let Some(exit) = exit {
            let noun = if access.writes { "write" } else { "read" };
            findings.add(Finding {
                kind: HazardKind::Mbarrier,
                is_tolerated: false,
                at: exit.spelling,
                other: Some(event.spelling),
                claim: format!("lets a block exit, with no cluster barrier since a peer's {noun} of its shared memory by"),
                cure: "put `barrier.cluster.arrive` and `barrier.cluster.wait` before the exit, in every block".to_owned(),
            });
        }
    }
}

/// The exit by which the whole block of this rank leaves, if it does nothing there that could wait for the access.
fn early_exit<'t>(trace: &'t Trace<'_>, access: usize, rank: u8) -> Option<&'t Event> {
    let (events, conditions) = (&trace.events, &trace.conditions);
    let is_owners = |event: &Event| conditions.holds_for(event.condition, trace.rank, rank.into());
    let is_whole_block = |event: &Event| event.threads.count() == trace.program.shape.most_threads;
    let exit = events.iter().find(|it| {
        matches!(it.what, What::Exit)
            && is_whole_block(it)
            && is_owners(it)
            && !conditions.are_compatible(it.condition, events[access].condition)
    })?;
    let may_wait = |event: &Event| {
        let waits = matches!(
            event.what,
            What::Acquire(Channel::Cluster | Channel::Mbarrier(_), _) | What::Poll
        );
        waits && !conditions.are_compatible(event.condition, events[access].condition)
    };
    (!events.iter().any(may_wait)).then_some(exit)
}
