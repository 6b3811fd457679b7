//! Finds the exits of a block whose shared memory a peer may still use.

use super::findings::{Finding, Findings};
use super::words;
use crate::budget::Budget;
use crate::hazard::HazardKind;
use crate::trace::{Access, Channel, Event, Memory, Signal, Trace, What};

const CURE: &str =
    "put `barrier.cluster.arrive` and `barrier.cluster.wait` before the exit, in every block";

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
        let (Some((rank, noun)), false) = (use_of_a_peer(event), event.is_doubtful) else {
            continue;
        };
        budget.spend(messages.len() + events.len() / 8);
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
            findings.add(Finding {
                kind: HazardKind::Mbarrier,
                is_tolerated: false,
                at: exit.spelling,
                other: Some(event.spelling),
                claim: format!("lets a block exit, with no cluster barrier since a peer's {noun} of its shared memory by"),
                cure: CURE.to_owned(),
            });
        } else if let Some(exit) = senders_exit(trace, index) {
            findings.add(Finding {
                kind: HazardKind::Mbarrier,
                is_tolerated: false,
                at: exit.spelling,
                other: Some(event.spelling),
                claim: "lets a block exit, with no cluster barrier since the read of its shared memory by".to_owned(),
                cure: format!("{CURE}, after the peer's wait for the copy"),
            });
        }
    }
}

/// The exit of a block that copies its own shared memory to a peer, if the block then waits for nothing.
fn senders_exit<'t>(trace: &'t Trace<'_>, index: usize) -> Option<&'t Event> {
    let (copy, shape) = (&trace.events[index], trace.program.shape);
    let is_source = |it: &Access| it.memory == Memory::Shared && !it.writes;
    if !copy.start()?.accesses.iter().any(is_source) {
        return None;
    }
    let may_wait = |(place, event): (usize, &Event)| {
        if !waits_for_a_peer(event) || (place < index && trace.share_a_thread(event, copy)) {
            return false;
        }
        // Where rows are not known, another branch may be that of another row of the same block.
        let is_in_other_blocks = (shape.is_flat || shape.required.is_some())
            && event.threads.meets(&copy.threads)
            && trace
                .conditions
                .exclude_each_other(event.condition, copy.condition);
        !is_in_other_blocks
    };
    if trace.events.iter().enumerate().any(may_wait) {
        return None;
    }
    let mut later = trace.events[index..].iter();
    later.find(|it| matches!(it.what, What::Exit) && trace.share_a_thread(it, copy))
}

fn waits_for_a_peer(event: &Event) -> bool {
    matches!(
        event.what,
        What::Acquire(Channel::Cluster | Channel::Mbarrier(_), _) | What::Poll
    )
}

/// The rank of the peer whose memory an event uses, if the rank is known, and the word for that use.
fn use_of_a_peer(event: &Event) -> Option<(Option<u8>, &'static str)> {
    if matches!(event.what, What::Release(Channel::PeerMbarrier)) {
        return Some((None, "write"));
    }
    event.accesses().iter().find_map(|it| match it.memory {
        Memory::Peer(rank) => Some((rank, words::noun(it))),
        _ => None,
    })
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
        waits_for_a_peer(event)
            && !conditions.are_compatible(event.condition, events[access].condition)
    };
    (!events.iter().any(may_wait)).then_some(exit)
}
