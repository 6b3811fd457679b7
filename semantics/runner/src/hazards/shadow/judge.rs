//! Decides whether an earlier access is ordered before a new one as PTX requires, and if not, whether that matters.

use ptxgen_isa_model::ordering::{Proxy, Queue};

use super::conflict::Verdict;
use super::visit::{Mark, Owner};
use crate::hazards::findings::Gravity;
use crate::hazards::order::{Meetings, Plane, Viewer};
use crate::memory::space::is_shared;
use crate::registers::Lanes;

/// What must lie between two accesses that go through different proxies.
#[derive(Clone, Copy)]
enum Bridge {
    Nothing,
    Fence(Plane),
    Impossible,
}

#[inline(always)]
fn bridge(earlier: &Owner, later: &Owner, address: u64) -> Bridge {
    match (earlier.manner.proxy, later.manner.proxy) {
        (_, Proxy::Generic) => Bridge::Nothing,
        (_, Proxy::Readonly) if earlier.manner.writes => Bridge::Impossible,
        (Proxy::Generic, Proxy::Async) if is_shared(address) => Bridge::Fence(Plane::SharedFenced),
        (Proxy::Generic, Proxy::Async) => Bridge::Fence(Plane::GlobalFenced),
        (Proxy::Generic, Proxy::Tensormap) => Bridge::Fence(Plane::MapAcquired),
        // The completion of an asynchronous operation is a fence of its own.
        _ => Bridge::Nothing,
    }
}

/// An asynchronous access that is complete needs no release.
#[inline(always)]
fn ordering_plane(earlier: &Owner) -> Plane {
    match earlier.manner.queue {
        Some(_) => Plane::Happened,
        None => Plane::Visible,
    }
}

#[inline(always)]
pub(super) fn is_own_warp(earlier: &Owner, viewer: &Viewer<'_>) -> bool {
    (earlier.cluster, earlier.timeline) == (viewer.cluster, viewer.warp)
}

#[inline(always)]
fn is_own_copy(earlier: &Owner, viewer: &Viewer<'_>) -> bool {
    earlier.cluster == viewer.cluster && Some(earlier.timeline) == viewer.meetings.copies
}

/// Whether nothing is wrong with an earlier owner's accesses up to a time. Most are plainly ordered by a barrier.
#[inline(always)]
pub(super) fn is_past(
    earlier: &Owner,
    time: u32,
    later: &Owner,
    address: u64,
    viewer: &Viewer<'_>,
) -> bool {
    let is_plain = earlier.cluster == viewer.cluster
        && earlier.manner.queue.is_none()
        && later.manner.proxy == Proxy::Generic;
    is_plain && time <= viewer.knowledge.time(earlier.timeline, Plane::Visible)
        || time <= horizon(earlier, later, address, viewer)
}

/// The time up to which nothing is wrong with the accesses of an earlier owner, whichever lanes made them.
#[inline(never)]
pub(super) fn horizon(earlier: &Owner, later: &Owner, address: u64, viewer: &Viewer<'_>) -> u32 {
    let time = |plane: Plane| viewer.time(earlier.cluster, earlier.timeline, plane);
    let mut ordered = time(ordering_plane(earlier));
    if is_own_warp(earlier, viewer) {
        ordered = ordered.min(viewer.meetings.synchronized.time);
    } else if is_own_copy(earlier, viewer) && ordered <= viewer.meetings.awaited_copies {
        ordered = ordered.min(viewer.meetings.synchronized.copies);
    }
    match bridge(earlier, later, address) {
        Bridge::Nothing => ordered,
        Bridge::Fence(plane) => ordered.min(time(plane)),
        Bridge::Impossible => 0,
    }
}

/// One lane's new access.
pub(super) struct Judge<'a> {
    pub later: &'a Owner,
    pub lane: usize,
    pub address: u64,
    pub viewer: &'a Viewer<'a>,
}

impl Judge<'_> {
    pub fn follows_any(&self, earlier: &Owner, mark: Mark) -> bool {
        self.unknown(earlier, mark, ordering_plane(earlier)) != mark.lanes
    }

    pub fn is_ordered(&self, earlier: &Owner, mark: Mark) -> bool {
        self.unknown(earlier, mark, ordering_plane(earlier))
            .is_empty()
    }

    /// The lanes of an earlier access that are not known in some plane.
    fn unknown(&self, earlier: &Owner, mark: Mark, plane: Plane) -> Lanes {
        let mut known = self.viewer.known(
            earlier.cluster,
            earlier.timeline,
            plane,
            mark.time,
            mark.lanes,
        );
        if is_own_warp(earlier, self.viewer) && Plane::ORDERED.contains(&plane) {
            known = known | mark.lanes & Lanes::only(self.lane);
        }
        // The lanes of one plain write have written one value, so a reader needs only one of them.
        if earlier.manner.is_plain_write() && !self.later.manner.writes && !known.is_empty() {
            return Lanes::NONE;
        }
        mark.lanes - known
    }

    /// What is wrong between an earlier access and the new one, and which lanes of the earlier one are to blame.
    pub fn verdict(&self, earlier: &Owner, mark: Mark) -> Option<(Verdict, Lanes)> {
        let (later, address) = (self.later, self.address);
        let unknown = |plane: Plane| self.unknown(earlier, mark, plane);
        let (bridge, unordered) = (
            bridge(earlier, later, address),
            unknown(ordering_plane(earlier)),
        );
        // An asynchronous write cannot overtake an access that a GPU has finished.
        let is_finished = || {
            let is_global_read = !earlier.manner.writes && !is_shared(address);
            later.manner.writes && (is_global_read || unknown(Plane::Drained).is_empty())
        };
        if !unordered.is_empty() {
            let verdict = match (earlier.manner.queue, bridge) {
                (Some(Queue::Copies), _) if !self.knows_start(earlier, mark) => Verdict::Unordered,
                (Some(_), _) if earlier.cluster != later.cluster => Verdict::Unordered,
                (Some(_), _) => Verdict::InFlight,
                _ if !unknown(Plane::Happened).is_empty() => Verdict::Unordered,
                (_, Bridge::Fence(_)) if is_finished() => Verdict::Unreleased(Gravity::Tolerated),
                _ if earlier.manner.writes => Verdict::Unreleased(Gravity::Fault),
                (_, Bridge::Fence(_)) => Verdict::Unfenced(Gravity::Fault),
                _ => Verdict::Unreleased(Gravity::Tolerated),
            };
            return Some((verdict, unordered));
        }
        match bridge {
            Bridge::Impossible => return Some((Verdict::Stale, mark.lanes)),
            Bridge::Fence(plane) if !unknown(plane).is_empty() => {
                let is_harmless = earlier.manner.queue == Some(Queue::Copies) || is_finished();
                let gravity = if is_harmless {
                    Gravity::Tolerated
                } else {
                    Gravity::Fault
                };
                return Some((Verdict::Unfenced(gravity), unknown(plane)));
            }
            _ => {}
        }
        let others = mark.lanes - Lanes::only(self.lane);
        let has_read_own_write = !later.manner.writes && others != mark.lanes;
        if others.is_empty() || has_read_own_write {
            return None;
        }
        let Meetings {
            converged,
            synchronized,
            awaited_copies,
            ..
        } = self.viewer.meetings;
        let verdict = match (
            is_own_warp(earlier, self.viewer),
            is_own_copy(earlier, self.viewer),
        ) {
            (true, _) if mark.time > synchronized.time => Verdict::Converged,
            (_, true) if mark.time > awaited_copies => return None,
            (_, true) if mark.time > converged.copies => Verdict::Unordered,
            (_, true) if mark.time > synchronized.copies => Verdict::Converged,
            _ => return None,
        };
        Some((verdict, others))
    }

    /// Whether the lane comes after the start of a `cp.async`, whose time is also that of the warp that started it.
    fn knows_start(&self, copy: &Owner, mark: Mark) -> bool {
        let starter = Owner {
            timeline: mark.warp,
            ..*copy
        };
        self.unknown(&starter, mark, Plane::Happened).is_empty()
    }
}
