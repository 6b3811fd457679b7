//! Finds the copies that nothing waits for, and the waits for bytes that never come.

use itertools::Itertools;
use ptxgen_isa_model::ordering::Queue;

use super::findings::{Finding, Findings};
use super::overlap::Overlaps;
use super::roles::channel_of;
use super::words::{self, Progress};
use crate::budget::Budget;
use crate::hazard::HazardKind;
use crate::trace::{Awaited, Channel, Event, Memory, Signal, Trace, What};
use crate::values::{MOST_THREADS, Threads};

pub(super) fn check(trace: &Trace<'_>, budget: &Budget, findings: &mut Findings) {
    let signal_of = |index: usize| trace.events[index].start()?.signal;
    let overlaps = Overlaps::new(trace, budget);
    for first in (0..trace.events.len()).unique_by(|&it| signal_of(it)) {
        let Some(signal @ (Signal::Own(Some(_)) | Signal::Peer)) = signal_of(first) else {
            continue;
        };
        budget.spend(trace.events.len() / 2);
        if budget.is_spent() {
            return;
        }
        let is_awaited =
            trace.has(|it| matches!(it, What::Acquire(it, _) if it.may_be(channel_of(signal))));
        let mut finding = unawaited_read(trace, &overlaps, first, is_awaited);
        if let (None, true, Signal::Own(Some(address))) = (&finding, is_awaited, signal) {
            finding = missing_bytes(trace, address);
        }
        if let Some(finding) = finding {
            findings.add(finding);
        }
    }
}

/// A read of what a copy writes, by other threads or by a peer, when those cannot have learnt that the copy is complete.
fn unawaited_read(
    trace: &Trace<'_>,
    overlaps: &Overlaps<'_>,
    index: usize,
    is_awaited: bool,
) -> Option<Finding> {
    let copy = &trace.events[index];
    let mut written = copy.accesses().iter().find(|it| it.writes)?.clone();
    let is_to_a_peer = matches!(written.memory, Memory::Peer(_));
    if is_to_a_peer {
        // Every block runs the same code, so a peer has the same addresses.
        (written.memory, written.address.origin) = (Memory::Shared, None);
    }
    // After any barrier, a read may be meant for what an ordinary write left there before the copy.
    let has_other_writer = trace.events.iter().any(|event| {
        let mut accesses = event.accesses().iter();
        event.start().is_none_or(|it| it.signal.is_none())
            && accesses
                .any(|it| it.writes && overlaps.conflict(it, &it.threads, &written, MOST_THREADS))
    });
    // These threads may know of the copy, or may read what they wrote themselves.
    let mut excused = Threads::from_iter([]);
    for (place, event) in trace.events.iter().enumerate() {
        let is_excusing = match event.what {
            What::Acquire(..) | What::Poll if has_other_writer && !is_to_a_peer => true,
            What::Acquire(Channel::Warp, _) => excused.meets(&event.threads),
            What::Acquire(Channel::Mbarrier(_), _) | What::Poll => is_awaited,
            What::Acquire(..) => {
                is_awaited && (place > index || !event.threads.meets(&copy.threads))
            }
            _ => event
                .accesses()
                .iter()
                .any(|it| it.writes && it.memory == Memory::Shared),
        };
        if is_excusing {
            excused = excused.or(&event.threads);
        }
        let is_foreign = is_to_a_peer || !event.threads.meets(&copy.threads);
        if !is_foreign || excused.meets(&event.threads) {
            continue;
        }
        let mut reads = event.accesses().iter().filter(|it| !it.writes);
        if let Some(read) =
            reads.find(|it| overlaps.conflict(&written, &copy.threads, it, MOST_THREADS))
            && trace
                .conditions
                .are_compatible(copy.condition, event.condition)
        {
            let pair = [(copy, &written), (event, read)];
            return Some(words::missing_wait(
                pair,
                Queue::Mbarrier,
                Progress::Awaitable,
                trace,
            ));
        }
    }
    None
}

/// The events that can bring bytes to an mbarrier's first phase.
///
/// If one thread starts all the copies and waits before it expects more bytes, its later events cannot.
fn first_phase<'t>(trace: &'t Trace<'_>, address: i64) -> &'t [Event] {
    let events = &trace.events[..];
    let mut expectations = events
        .iter()
        .positions(|it| expected_bytes(it, address).is_some());
    let Some((first, second)) = expectations.next_tuple() else {
        return events;
    };
    let issuers = &events[first].threads;
    let waits = events[first..second].iter().any(|event| {
        let is_first_wait = matches!(
            event.what,
            What::Acquire(Channel::Mbarrier(Some(it)), Awaited { parity: None | Some(0), .. }) if it == address
        );
        is_first_wait && issuers.without(&event.threads).is_empty()
    });
    let is_issuers = |event: &Event| {
        event.start().is_none_or(|it| it.signal.is_none()) || event.threads == *issuers
    };
    if waits && events.iter().all(is_issuers) {
        &events[..second]
    } else {
        events
    }
}

fn expected_bytes(event: &Event, address: i64) -> Option<i64> {
    match event.what {
        What::Expect(Some((mbarrier, bytes))) if mbarrier == address => Some(bytes),
        _ => None,
    }
}

/// An mbarrier whose first phase is told once to expect more bytes than all its copies can bring.
fn missing_bytes(trace: &Trace<'_>, address: i64) -> Option<Finding> {
    let (events, shape) = (first_phase(trace, address), trace.program.shape);
    let is_unclear = |event: &Event| match &event.what {
        What::Start(start) => start.signal == Some(Signal::Own(None)),
        what => matches!(what, What::Expect(None) | What::Gap),
    };
    let is_from_a_peer =
        |what: &What| matches!(what, What::Start(it) if it.signal == Some(Signal::Peer));
    // Each of an unknown number of rows may start the same copies.
    let has_unknown_rows = !shape.is_flat && shape.required.is_none();
    if has_unknown_rows || events.iter().any(is_unclear) || trace.has(is_from_a_peer) {
        return None;
    }
    let expectations = events
        .iter()
        .filter_map(|it| Some((it, expected_bytes(it, address)?)));
    let (expectation, expected) = expectations.exactly_one().ok()?;
    let signal = Some(Signal::Own(Some(address)));
    let is_signalling = |it: &&Event| it.start().is_some_and(|it| it.signal == signal);
    let copies = events.iter().filter(is_signalling).collect_vec();
    let first_copy = copies.first()?;
    let bytes = |copy: &&Event| Some(copy.start()?.bytes? * copy.threads.count() as i64);
    let brought: i64 = copies.iter().map(bytes).sum::<Option<_>>()?;
    (brought < expected).then(|| Finding {
        kind: HazardKind::Mbarrier,
        is_tolerated: false,
        at: expectation.spelling,
        other: Some(first_copy.spelling),
        claim: format!("expects {expected} bytes, so its phase never ends: only {brought} come, starting with those of"),
        cure: format!("give `expect_tx` the {brought} bytes that the copies bring"),
    })
}
