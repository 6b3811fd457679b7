//! Finds the copies that nothing waits for, and the waits for bytes that never come.

use itertools::Itertools;
use ptxgen_isa_model::ordering::Queue;

use super::findings::{Finding, Findings};
use super::overlap::Overlaps;
use super::roles::channel_of;
use super::words::{self, Progress};
use crate::budget::Budget;
use crate::hazard::HazardKind;
use crate::trace::{Channel, Event, Memory, Signal, Trace, What};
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
            let is_signalling =
                |it: &&Event| it.start().is_some_and(|it| it.signal == Some(signal));
            let copies = trace.events.iter().filter(is_signalling).collect_vec();
            finding = missing_bytes(trace, address, &copies);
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
    // These threads may know of the copy, or may read what they wrote themselves.
    let mut excused = Threads::from_iter([]);
    for (place, event) in trace.events.iter().enumerate() {
        let is_excusing = match event.what {
            What::Acquire(Channel::Warp, _) => false,
            What::Acquire(Channel::Mbarrier(_), _) => is_awaited,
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

/// An mbarrier that one thread tells once to expect more bytes than all its copies can bring.
fn missing_bytes(trace: &Trace<'_>, address: i64, copies: &[&Event]) -> Option<Finding> {
    let is_unclear = |what: &What| match what {
        What::Start(start) => matches!(start.signal, Some(Signal::Peer | Signal::Own(None))),
        _ => matches!(what, What::Expect(None) | What::Gap),
    };
    if trace.has(is_unclear) {
        return None;
    }
    let expectations = trace.events.iter().filter_map(|event| match event.what {
        What::Expect(Some((own, bytes))) if own == address => Some((event, bytes)),
        _ => None,
    });
    let (expectation, expected) = expectations.exactly_one().ok()?;
    let bytes = |copy: &&Event| Some(copy.start()?.bytes? * copy.threads.count() as i64);
    let brought: i64 = copies.iter().map(bytes).sum::<Option<_>>()?;
    (brought < expected).then(|| Finding {
        kind: HazardKind::Mbarrier,
        is_tolerated: false,
        at: expectation.spelling,
        other: Some(copies[0].spelling),
        claim: format!("expects {expected} bytes, so its phase never ends: only {brought} come, starting with those of"),
        cure: format!("give `expect_tx` the {brought} bytes that the copies bring"),
    })
}
