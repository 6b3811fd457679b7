//! Decides whether an earlier access is ordered before a new one as PTX requires, and if not, whether that matters.

use ptxgen_isa_model::ordering::{Proxy, Queue};

use super::layer::Layer;
use super::line::Line;
use super::touch::{Bytes, Touch, bytes_at};
use super::visit::{Mark, Owner, Visit};
use crate::hazards::findings::Gravity;
use crate::hazards::order::{Plane, Viewer};
use crate::memory::space::is_shared;
use crate::registers::Lanes;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Unordered,
    /// The two are unordered, but any order gives the same values.
    SameValue,
    /// Lanes of one warp write different values to shared memory, and nothing has read those yet. Libraries send the
    /// values that they do not want to one spare place in this way.
    Disputed,
    /// Only a signal that is relaxed, or whose scope is too narrow, lies between the two.
    Unreleased(Gravity),
    /// The two are lanes of a warp, and only a statement such as `shfl.sync` lies between them.
    Converged,
    /// The earlier access may not be complete.
    InFlight,
    /// The new access is a copy, and the earlier one read its destination without waiting for it.
    Unawaited,
    Unfenced(Gravity),
    /// The new access reads through the cache for read-only data.
    Stale,
}

/// One thread's access.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Deed {
    pub owner: Owner,
    /// Its first lane is the thread.
    pub mark: Mark,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Conflict {
    pub verdict: Verdict,
    pub address: u64,
    pub earlier: Deed,
    pub later: Deed,
}

/// What an inspection found beside the conflicts that it reported.
#[derive(Default)]
pub(super) struct Aftermath {
    /// The touch only writes again what another thread may be writing too.
    pub has_twin: bool,
    pub dispute: Option<Box<Dispute>>,
}

/// Bytes whose values depend on the order of a warp's lanes, with one of the conflicts that say so.
#[derive(Debug)]
pub(super) struct Dispute {
    pub bytes: Bytes,
    pub conflict: Conflict,
}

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
fn is_own_warp(earlier: &Owner, viewer: &Viewer<'_>) -> bool {
    (earlier.cluster, earlier.timeline) == (viewer.cluster, viewer.warp)
}

/// The time up to which nothing is wrong with the accesses of an earlier owner, whichever lanes made them.
#[inline(always)]
pub(super) fn horizon(earlier: &Owner, later: &Owner, address: u64, viewer: &Viewer<'_>) -> u32 {
    let time = |plane: Plane| viewer.time(earlier.cluster, earlier.timeline, plane);
    let mut ordered = time(ordering_plane(earlier));
    if is_own_warp(earlier, viewer) {
        ordered = ordered.min(viewer.synchronized);
    }
    match bridge(earlier, later, address) {
        Bridge::Nothing => ordered,
        Bridge::Fence(plane) => ordered.min(time(plane)),
        Bridge::Impossible => 0,
    }
}

/// A close look at a touch whose line has accesses that may conflict with it.
pub(super) struct Inspection<'a> {
    pub line: &'a Line,
    pub visit: &'a Visit<'a>,
    pub touch: &'a Touch,
    pub viewer: &'a Viewer<'a>,
    pub aftermath: Aftermath,
}

impl Inspection<'_> {
    #[inline(never)]
    pub fn report(
        mut self,
        is_suspect: &dyn Fn(&Layer) -> bool,
        report: &mut dyn FnMut(Conflict),
    ) -> Aftermath {
        if let Some(conflict) = self.among_lanes() {
            report(conflict);
        }
        let mut changes_nothing = None;
        for layer in self.line.layers.iter().filter(|layer| is_suspect(layer)) {
            let is_twin = layer.owner.manner.is_plain_write() && self.aftermath.has_twin;
            let is_same_threads = is_own_warp(&layer.owner, self.viewer)
                && self.visit.owner.manner.proxy == Proxy::Generic
                && layer.has_lanes_of(self.touch);
            if is_twin || is_same_threads {
                continue;
            }
            if let Some(conflict) = self.gravest_in(layer) {
                if conflict.verdict == Verdict::SameValue && self.visit.owner.manner.writes {
                    self.aftermath.has_twin =
                        *changes_nothing.get_or_insert_with(|| self.changes_nothing());
                }
                report(conflict);
            }
        }
        self.aftermath
    }

    /// The conflict of one lane with an earlier access, on some bytes.
    fn conflict(&mut self, verdict: Verdict, earlier: Deed, lane: usize, bytes: Bytes) -> Conflict {
        let (owner, lanes) = (self.visit.owner, Lanes::only(lane));
        let mut conflict = Conflict {
            verdict,
            address: self.touch.line + u64::from(bytes.trailing_zeros()),
            earlier,
            later: Deed {
                owner,
                mark: Mark {
                    lanes,
                    ..self.visit.mark
                },
            },
        };
        let is_in_warp = |it: &Owner| it.manner.is_plain_write() && is_own_warp(it, self.viewer);
        if verdict == Verdict::Unordered
            && is_in_warp(&earlier.owner)
            && is_in_warp(&owner)
            && is_shared(conflict.address)
        {
            let dispute = self
                .aftermath
                .dispute
                .get_or_insert_with(|| Box::new(Dispute { bytes, conflict }));
            dispute.bytes |= bytes;
            conflict.verdict = Verdict::Disputed;
        }
        conflict
    }

    /// The conflict of lanes that write the same bytes in one statement.
    fn among_lanes(&mut self) -> Option<Conflict> {
        let (touch, visit) = (self.touch, self.visit);
        let (first, mut others) = (touch.lanes.first(), touch.lanes.without_first().iter());
        if !visit.owner.manner.is_plain_write() || touch.run.stride != 0 {
            return None;
        }
        let second = others.clone().next()?;
        let differing = others.find(|&lane| touch.value(visit, lane) != touch.value(visit, first));
        let verdict = differing.map_or(Verdict::SameValue, |_| Verdict::Unordered);
        let earlier = Deed {
            owner: visit.owner,
            mark: Mark {
                lanes: Lanes::only(first),
                ..visit.mark
            },
        };
        Some(self.conflict(verdict, earlier, differing.unwrap_or(second), touch.bytes))
    }

    fn changes_nothing(&self) -> bool {
        let mut places = self.touch.places();
        places.all(|(lane, offset)| {
            self.touch.value(self.visit, lane)
                == Some(&self.line.values[offset..][..self.touch.size])
        })
    }

    fn gravest_in(&mut self, layer: &Layer) -> Option<Conflict> {
        let (touch, unit) = (self.touch, 1 << layer.owner.manner.shift);
        let horizon = horizon(&layer.owner, &self.visit.owner, touch.line, self.viewer);
        let is_own = is_own_warp(&layer.owner, self.viewer)
            && self.visit.owner.manner.proxy == Proxy::Generic;
        let mut tolerated = None;
        for (lane, offset) in touch.places() {
            let mut left = layer.bytes & bytes_at(offset, touch.size);
            while left != 0 {
                let byte = left.trailing_zeros() as usize;
                let (mark, shared) = (
                    layer.mark_at(byte),
                    left & bytes_at(byte / unit * unit, unit),
                );
                left &= !shared;
                if mark.time <= horizon || is_own && mark.lanes == Lanes::only(lane) {
                    continue;
                }
                let Some((mut verdict, lanes)) = self.judge(&layer.owner, mark, lane) else {
                    continue;
                };
                if matches!(verdict, Verdict::Unordered | Verdict::InFlight) {
                    let bytes = byte..byte + (shared >> byte).trailing_ones() as usize;
                    verdict = self.reconsider(verdict, layer, lane, offset, bytes);
                }
                let earlier = Deed {
                    owner: layer.owner,
                    mark: Mark { lanes, ..mark },
                };
                let conflict = self.conflict(verdict, earlier, lane, shared);
                match conflict.verdict.gravity() {
                    Gravity::Fault => return Some(conflict),
                    Gravity::Tolerated => tolerated = tolerated.or(Some(conflict)),
                }
            }
        }
        tolerated
    }

    /// The lanes of an earlier access that are not known to one lane in some plane.
    fn unknown(&self, earlier: &Owner, mark: Mark, lane: usize, plane: Plane) -> Lanes {
        let mut known = self.viewer.known(
            earlier.cluster,
            earlier.timeline,
            plane,
            mark.time,
            mark.lanes,
        );
        if is_own_warp(earlier, self.viewer) && Plane::ORDERED.contains(&plane) {
            known = known | mark.lanes & Lanes::only(lane);
        }
        // The lanes of one plain write have written one value, so a reader needs only one of them.
        if earlier.manner.is_plain_write() && !self.visit.owner.manner.writes && !known.is_empty() {
            return Lanes::NONE;
        }
        mark.lanes - known
    }

    /// What is wrong between an earlier access and one lane, and which lanes of the earlier one are to blame.
    fn judge(&self, earlier: &Owner, mark: Mark, lane: usize) -> Option<(Verdict, Lanes)> {
        let (later, address) = (&self.visit.owner, self.touch.line);
        let unknown = |plane: Plane| self.unknown(earlier, mark, lane, plane);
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
                (Some(Queue::Copies), _) if !self.knows_start(earlier, mark, lane) => {
                    Verdict::Unordered
                }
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
        let others = mark.lanes - Lanes::only(lane);
        let has_read_own_write = !later.manner.writes && others != mark.lanes;
        let is_only_converged =
            is_own_warp(earlier, self.viewer) && mark.time > self.viewer.synchronized;
        (is_only_converged && !others.is_empty() && !has_read_own_write)
            .then_some((Verdict::Converged, others))
    }

    /// Whether a lane comes after the start of a `cp.async`, whose time is also that of the warp that started it.
    fn knows_start(&self, copy: &Owner, mark: Mark, lane: usize) -> bool {
        let starter = Owner {
            timeline: mark.warp,
            ..*copy
        };
        self.unknown(&starter, mark, lane, Plane::Happened)
            .is_empty()
    }

    /// Looks at the values, and at the other writes to some bytes, for a better verdict on two unordered accesses.
    fn reconsider(
        &self,
        verdict: Verdict,
        layer: &Layer,
        lane: usize,
        offset: usize,
        bytes: std::ops::Range<usize>,
    ) -> Verdict {
        let (earlier, later, byte) = (layer.owner.manner, self.visit.owner.manner, bytes.start);
        let value = self.touch.value(self.visit, lane);
        let is_same = value.is_some_and(|it| {
            it[byte - offset..][..bytes.len()] == self.line.values[bytes.clone()]
        });
        // The plain writes that a byte has at one time all wrote the same value.
        let layers = self.line.layers[..self.line.writers].iter();
        let mut writes =
            layers.filter(|it| it.owner.manner.is_plain_write() && it.bytes >> byte & 1 == 1);
        let is_ordered = |it: &Layer| {
            self.unknown(&it.owner, it.mark_at(byte), lane, ordering_plane(&it.owner))
                .is_empty()
        };
        let is_harmless = match (earlier.writes, later.writes) {
            (true, true) => earlier.is_plain_write() && is_same,
            (true, false) => earlier.is_plain_write() && writes.any(is_ordered),
            (false, _) if is_same && writes.clone().any(|it| !is_ordered(it)) => true,
            (false, _)
                if later.queue.is_some()
                    && is_shared(self.touch.line)
                    && writes.next().is_none() =>
            {
                return Verdict::Unawaited;
            }
            (false, _) => false,
        };
        if is_harmless {
            Verdict::SameValue
        } else {
            verdict
        }
    }
}

impl Verdict {
    pub fn gravity(self) -> Gravity {
        match self {
            Self::Unordered | Self::InFlight | Self::Unawaited | Self::Stale => Gravity::Fault,
            Self::SameValue | Self::Disputed | Self::Converged => Gravity::Tolerated,
            Self::Unreleased(gravity) | Self::Unfenced(gravity) => gravity,
        }
    }
}
