//! Finds the copies that nothing waits for, and the waits for bytes that never come.

use itertools::Itertools;
use ptxgen_isa_model::ordering::Queue;

use super::findings::{Finding, Findings};
use super::overlap::Overlaps;
use super::words::{self, Progress};
use crate::budget::Budget;
use crate::hazard::HazardKind;
use crate::trace::{Channel, Event, Signal, Trace, What};

pub(super) fn check(trace: &Trace<'_>, budget: &Budget, findings: &mut Findings) {
    let signals = trace.events.iter().filter_map(|it| it.start()?.signal);
    let overlaps = Overlaps::new(trace, budget);
    for signal in signals.unique() {
        let Signal::Own(Some(address)) = signal else {
            continue;
        };
        budget.spend(trace.events.len() / 4);
        if budget.is_spent() {
            return;
        }
        let is_signalling = |it: &&Event| it.start().is_some_and(|it| it.signal == Some(signal));
        let copies = trace.events.iter().filter(is_signalling).collect_vec();
        let mbarrier = Channel::Mbarrier(Some(address));
        let finding =
            match trace.has(|it| matches!(it, What::Acquire(it, _) if it.may_be(mbarrier))) {
                true => missing_bytes(trace, address, &copies),
                false => unawaited_read(trace, &overlaps, copies[0]),
            };
        if let Some(finding) = finding {
            findings.add(finding);
        }
    }
}

/// A read of what a copy writes, by other threads, when no thread waits for the copy at all.
fn unawaited_read(trace: &Trace<'_>, overlaps: &Overlaps<'_>, copy: &Event) -> Option<Finding> {
    let written = copy.accesses().iter().find(|it| it.writes)?;
    let mut others = trace
        .events
        .iter()
        .filter(|it| !it.threads.meets(&copy.threads));
    others.find_map(|reader| {
        let mut reads = reader.accesses().iter().filter(|it| !it.writes);
        let read = reads.find(|it| overlaps.conflict(written, &copy.threads, it))?;
        let pair = [(copy, written), (reader, read)];
        (trace
            .conditions
            .are_compatible(copy.condition, reader.condition))
        .then(|| words::missing_wait(pair, Queue::Mbarrier, Progress::Awaitable, trace))
    })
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
