//! A close look at a touch whose line has accesses that may conflict with it.

use std::ops::Range;

use ptxgen_isa_model::ordering::Proxy;

use super::conflict::{Conflict, ThreadAccess, Verdict};
use super::judge::{Judge, horizon, is_own_warp};
use super::layer::Layer;
use super::line::Line;
use super::touch::{Bytes, Touch, bytes_at};
use super::visit::{Manner, Owner, Visit};
use crate::hazards::findings::Gravity;
use crate::hazards::order::Viewer;
use crate::memory::space::is_shared;
use crate::registers::{LANES, Lanes};

/// What an inspection found beside the conflicts that it reported.
#[derive(Default)]
pub(super) struct Aftermath {
    /// The touch only writes again what another thread may be writing too.
    pub is_redundant: bool,
    pub dispute: Option<Box<Dispute>>,
}

/// Bytes whose values depend on the order of a warp's lanes, with one of the conflicts that say so.
#[derive(Debug)]
pub(super) struct Dispute {
    pub bytes: Bytes,
    pub conflict: Conflict,
}

pub(super) struct Inspection<'a> {
    pub line: &'a Line,
    pub visit: &'a Visit<'a>,
    pub touch: &'a Touch,
    pub viewer: &'a Viewer<'a>,
    pub aftermath: Aftermath,
}

impl Inspection<'_> {
    #[inline(never)]
    pub fn report(mut self, suspects: &[&Layer], report: &mut dyn FnMut(Conflict)) -> Aftermath {
        if let Some(conflict) = self.among_lanes() {
            report(conflict);
        }
        for layer in suspects {
            let is_like_the_last =
                layer.owner.manner.is_plain_write() && self.aftermath.is_redundant;
            if !is_like_the_last && let Some(conflict) = self.gravest_in(layer) {
                report(conflict);
            }
        }
        self.aftermath
    }

    /// The conflict of one lane with an earlier access, on some bytes.
    fn conflict(
        &mut self,
        verdict: Verdict,
        earlier: ThreadAccess,
        lane: usize,
        bytes: Bytes,
    ) -> Conflict {
        let (owner, lanes) = (self.visit.owner, Lanes::only(lane));
        let mut conflict = Conflict {
            verdict,
            address: self.touch.line + u64::from(bytes.trailing_zeros()),
            earlier,
            later: ThreadAccess {
                owner,
                mark: self.visit.mark.by(lanes),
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
        let earlier = ThreadAccess {
            owner: visit.owner,
            mark: visit.mark.by(Lanes::only(first)),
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
        let (touch, shift) = (self.touch, layer.owner.manner.shift);
        let horizon = horizon(&layer.owner, &self.visit.owner, touch.line, self.viewer);
        let is_own = is_own_warp(&layer.owner, self.viewer)
            && self.visit.owner.manner.proxy == Proxy::Generic;
        let mut tolerated = None;
        // Lanes at one address stand alike to any other warp.
        let lanes = if touch.run.stride == 0 && !is_own_warp(&layer.owner, self.viewer) {
            1
        } else {
            LANES
        };
        for (lane, offset) in touch.places().take(lanes) {
            let mut left = layer.bytes & bytes_at(offset, touch.size);
            while left != 0 {
                let byte = left.trailing_zeros() as usize;
                let (mark, shared) = (
                    layer.mark_at(byte),
                    left & bytes_at(byte >> shift << shift, 1 << shift),
                );
                left &= !shared;
                if mark.time <= horizon || is_own && mark.lanes == Lanes::only(lane) {
                    continue;
                }
                let Some((mut verdict, lanes)) = self.judge(lane).verdict(&layer.owner, mark)
                else {
                    continue;
                };
                if self.has_seen(layer, byte, lane) {
                    continue;
                } else if !layer.owner.conflicts_with(&self.visit.owner) {
                    // Both are strong, which is wrong only if nothing wrote the bytes before.
                    let mut writers = self.line.layers[..self.line.writers].iter();
                    if verdict != Verdict::Unordered
                        || writers.any(|it| it.owner != layer.owner && it.bytes & shared != 0)
                    {
                        continue;
                    }
                    verdict = Verdict::MaybeUnwritten;
                } else if matches!(verdict, Verdict::Unordered | Verdict::InFlight) {
                    let bytes = byte..byte + (shared >> byte).trailing_ones() as usize;
                    verdict = self.reconsider(verdict, layer, lane, offset, bytes);
                }
                let earlier = ThreadAccess {
                    owner: layer.owner,
                    mark: mark.by(lanes),
                };
                let conflict = self.conflict(verdict, earlier, lane, shared);
                if verdict == Verdict::SameValue && tolerated.is_none() && self.changes_nothing() {
                    self.aftermath.is_redundant = true;
                    if layer.owner.manner.writes {
                        return Some(conflict);
                    }
                }
                match conflict.verdict.gravity() {
                    Gravity::Fault => return Some(conflict),
                    Gravity::Tolerated => tolerated = tolerated.or(Some(conflict)),
                }
            }
        }
        tolerated
    }

    /// Whether a layer has a strong write to a byte, and a lane comes after a read that saw it.
    fn has_seen(&self, layer: &Layer, byte: usize, lane: usize) -> bool {
        let (manner, judge) = (layer.owner.manner, self.judge(lane));
        let follows = |read: &Layer| {
            !read.owner.conflicts_with(&layer.owner)
                && judge.follows_any(&read.owner, read.mark_at(byte))
        };
        manner.writes
            && self.visit.owner.manner.proxy == Proxy::Generic
            && self.line.observers(byte).any(follows)
    }

    fn judge(&self, lane: usize) -> Judge<'_> {
        Judge {
            later: &self.visit.owner,
            lane,
            address: self.touch.line,
            viewer: self.viewer,
        }
    }

    /// Looks at the values, and at the other writes to some bytes, for a better verdict on two unordered accesses.
    fn reconsider(
        &self,
        verdict: Verdict,
        layer: &Layer,
        lane: usize,
        offset: usize,
        bytes: Range<usize>,
    ) -> Verdict {
        let (earlier, later, byte) = (layer.owner.manner, self.visit.owner.manner, bytes.start);
        let is_within = |part: Manner, word: Manner| {
            part.scope.is_none() && part.shift < 2 && word.observes && word.shift == 2
        };
        if is_within(earlier, later) && later.writes || is_within(later, earlier) && earlier.writes
        {
            return Verdict::WholeWord;
        }
        let value = self.touch.value(self.visit, lane);
        let is_same = value.is_some_and(|it| {
            it[byte - offset..][..bytes.len()] == self.line.values[bytes.clone()]
        });
        // The plain writes that a byte has at one time all wrote the same value.
        let layers = self.line.layers[..self.line.writers].iter();
        let mut writes =
            layers.filter(|it| it.owner.manner.is_plain_write() && it.bytes >> byte & 1 == 1);
        let is_ordered = |it: &Layer| self.judge(lane).is_ordered(&it.owner, it.mark_at(byte));
        let is_harmless = match (earlier.writes, later.writes) {
            (true, true) => earlier.is_plain_write() && is_same,
            // The reader comes after another write of the same value.
            (true, false) => {
                earlier.is_plain_write()
                    && writes.any(|it| it.owner != layer.owner && is_ordered(it))
            }
            // The write repeats one that it is not ordered with, and that the reader may have made itself.
            (false, _) if is_same && writes.clone().any(|it| !is_ordered(it)) => true,
            // Nothing was there to read, so the reader meant to read what the copy brings.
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
