//! The accesses to one line of memory.

use ptxgen_isa_model::ordering::Proxy;
use smallvec::SmallVec;

use super::conflict::Conflict;
use super::inspection::{Aftermath, Dispute, Inspection};
use super::judge::{horizon, is_own_warp, is_past};
use super::layer::Layer;
use super::touch::{Bytes, Touch};
use super::visit::{Manner, Owner, Visit, VisitKey};
use crate::hazards::order::Viewer;
use crate::memory::space::is_shared;
use crate::registers::{LANES, Lanes};

pub(crate) const LINE_BYTES: usize = Bytes::BITS as usize;

/// With so many layers, a line forgets one of another cluster for each that it gets.
const USUAL_LAYERS: usize = 32;

#[derive(Debug)]
pub(crate) struct Line {
    /// Those that write come first.
    pub(super) layers: SmallVec<[Layer; 1]>,
    pub(super) writers: usize,
    /// What the plain writes among the layers wrote.
    pub(super) values: [u8; LINE_BYTES],
    dispute: Option<Box<Dispute>>,
    last_visitor: Option<LastVisitor>,
}

/// The warp that touched a line last, if nothing in the line conflicts with its accesses of that manner. Threads never
/// forget what they know, so it can go on touching the line with no check until another does.
#[derive(Debug, Clone, Copy)]
struct LastVisitor {
    key: VisitKey,
    layer: u32,
}

impl Default for Line {
    fn default() -> Self {
        Self {
            layers: SmallVec::new(),
            writers: 0,
            values: [0; LINE_BYTES],
            dispute: None,
            last_visitor: None,
        }
    }
}

impl Line {
    /// Reports a touch's conflicts, and remembers it. `weight` counts the memory of all layers.
    #[inline(always)]
    pub fn touch(
        &mut self,
        visit: &Visit<'_>,
        touch: &Touch,
        viewer: &Viewer<'_>,
        weight: &mut usize,
        report: &mut dyn FnMut(Conflict),
    ) {
        match self.last_visitor {
            Some(LastVisitor { key, layer }) if key == touch.key => {
                *weight += self.layers[layer as usize].add(visit.mark.by(touch.lanes), touch);
            }
            _ => self.check_and_add(visit, touch, viewer, weight, report),
        }
    }

    /// Remembers the lanes of a scattered visit to shared memory that need no check, and returns the others. It does what
    /// [`Self::touch`] would, in a tighter loop.
    #[inline(never)]
    pub fn add_scattered(lines: &mut [Self], visit: &Visit<'_>, offsets: &[u32; LANES]) -> Lanes {
        let (key, shift, mut left) = (visit.key(), visit.owner.manner.shift, visit.mark.lanes);
        for lane in visit.mark.lanes.iter() {
            let (offset, lanes) = (offsets[lane] as usize, Lanes::only(lane));
            if let Some(line) = lines.get_mut(offset / LINE_BYTES)
                && let Some(last_visitor) = &line.last_visitor
                && last_visitor.key == key
                && line.layers[last_visitor.layer as usize].repeat(
                    visit.mark.by(lanes),
                    offset % LINE_BYTES,
                    shift,
                )
            {
                left = left - lanes;
            }
        }
        left
    }

    #[inline(never)]
    fn check_and_add(
        &mut self,
        visit: &Visit<'_>,
        touch: &Touch,
        viewer: &Viewer<'_>,
        weight: &mut usize,
        report: &mut dyn FnMut(Conflict),
    ) {
        let (owner, manner) = (&visit.owner, visit.owner.manner);
        let rivals = if manner.writes {
            &self.layers[..]
        } else {
            &self.layers[..self.writers]
        };
        let may_be_first_write = |layer: &Layer| {
            !manner.writes
                && !layer.has_repeats
                && is_shared(touch.line)
                && !is_own_warp(&layer.owner, viewer)
        };
        // A plain write replaces what it touches, so the next one needs a check again.
        let mut needs_no_check =
            !manner.is_plain_write() && viewer.is_whole_warp && self.dispute.is_none();
        let mut suspects: SmallVec<[&Layer; 4]> = SmallVec::new();
        for layer in rivals {
            let overlaps = layer.bytes & touch.bytes != 0;
            if (overlaps || needs_no_check)
                && (layer.owner.conflicts_with(owner) || may_be_first_write(layer))
                && !is_past(&layer.owner, layer.latest, owner, touch.line, viewer)
            {
                needs_no_check = false;
                let is_own_work = || {
                    let settled = viewer
                        .meetings
                        .synchronized
                        .time
                        .min(viewer.meetings.converged.time);
                    is_own_warp(&layer.owner, viewer)
                        && manner.proxy == Proxy::Generic
                        && layer.has_lanes_of(touch, settled)
                };
                if overlaps && !is_own_work() {
                    suspects.push(layer);
                }
            }
        }
        let has_equal_lanes = manner.is_plain_write()
            && touch.run.stride == 0
            && !touch.lanes.without_first().is_empty();
        let mut aftermath = Aftermath::default();
        if has_equal_lanes || !suspects.is_empty() {
            let inspection = Inspection {
                line: self,
                visit,
                touch,
                viewer,
                aftermath,
            };
            aftermath = inspection.report(&suspects, report);
        }
        drop(suspects);
        if self.dispute.is_some() || aftermath.dispute.is_some() {
            self.follow_dispute(manner, touch, &mut aftermath, report);
        }
        if manner.is_plain_write() && !aftermath.is_redundant {
            self.overwrite(visit, touch, weight);
        } else if manner.writes {
            for layer in &mut self.layers {
                layer.is_current &= layer.bytes & touch.bytes == 0;
            }
        }
        let mark = visit.mark.by(touch.lanes);
        let peers = if manner.writes {
            0..self.writers
        } else {
            self.writers..self.layers.len()
        };
        let found = self.layers[peers.clone()]
            .iter()
            .rposition(|layer| layer.owner == *owner);
        let layer = match found.map(|place| peers.start + place) {
            Some(layer) => {
                self.layers[layer].is_current = true;
                *weight += self.layers[layer].add(mark, touch);
                layer
            }
            None => self.insert(Layer::new(*owner, mark, touch), touch.line, viewer, weight),
        };
        self.last_visitor = needs_no_check.then_some(LastVisitor {
            key: touch.key,
            layer: layer as u32,
        });
    }

    /// The layers whose threads have seen every strong write to a byte. What follows such a read follows those writes.
    pub(super) fn observers(&self, byte: usize) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(move |it| {
            it.owner.manner.observes && it.is_current && it.bytes >> byte & 1 == 1
        })
    }

    /// Whether a thread of the block with some rank has seen every strong write to an address.
    pub fn is_observed_by(&self, rank: usize, address: u64) -> bool {
        self.observers(address as usize % LINE_BYTES)
            .any(|it| usize::from(it.owner.rank) == rank)
    }

    /// A dispute is a race once its bytes are read, and is over once they are written again.
    #[cold]
    fn follow_dispute(
        &mut self,
        manner: Manner,
        touch: &Touch,
        aftermath: &mut Aftermath,
        report: &mut dyn FnMut(Conflict),
    ) {
        if let Some(dispute) = self
            .dispute
            .as_mut()
            .filter(|it| it.bytes & touch.bytes != 0)
        {
            if !manner.is_plain_write() {
                report(dispute.conflict);
            } else if !aftermath.is_redundant {
                dispute.bytes &= !touch.bytes;
            }
        }
        self.dispute.take_if(|it| it.bytes == 0);
        match (&mut self.dispute, aftermath.dispute.take()) {
            (Some(known), Some(new)) => known.bytes |= new.bytes,
            (None, new) => self.dispute = new,
            (Some(_), None) => {}
        }
    }

    fn overwrite(&mut self, visit: &Visit<'_>, touch: &Touch, weight: &mut usize) {
        let mut has_empty_layers = false;
        for layer in &mut self.layers {
            layer.bytes &= !touch.bytes;
            has_empty_layers |= layer.bytes == 0 && layer.owner != visit.owner;
        }
        if has_empty_layers {
            self.forget(weight, |layer| layer.bytes == 0);
        }
        if visit.values.is_empty() {
            return;
        }
        let (first, size) = (usize::from(touch.run.offset), touch.size);
        if touch.run.stride == 0 || touch.run.stride as usize == size {
            let bytes = if touch.run.stride == 0 {
                size
            } else {
                size * touch.lanes.count() as usize
            };
            self.values[first..][..bytes].copy_from_slice(&visit.values[touch.source..][..bytes]);
            return;
        }
        for ((_, offset), value) in touch
            .places()
            .zip(visit.values[touch.source..].chunks(size))
        {
            self.values[offset..][..size].copy_from_slice(value);
        }
    }

    fn forget(&mut self, weight: &mut usize, is_forgotten: impl Fn(&Layer) -> bool) {
        self.layers.retain(|layer| {
            let is_kept = !is_forgotten(layer);
            if !is_kept {
                *weight -= layer.weight();
                self.writers -= usize::from(layer.owner.manner.writes);
            }
            is_kept
        });
    }

    /// Returns the place of the layer.
    fn insert(
        &mut self,
        layer: Layer,
        address: u64,
        viewer: &Viewer<'_>,
        weight: &mut usize,
    ) -> usize {
        if self.layers.len() >= USUAL_LAYERS
            && let Some(spare) = self.spare_owner(&layer, address, viewer)
        {
            self.forget(weight, |layer| layer.owner == spare);
        }
        *weight += layer.weight();
        if layer.owner.manner.writes {
            self.layers.insert(self.writers, layer);
            self.writers += 1;
            self.writers - 1
        } else {
            self.layers.push(layer);
            self.layers.len() - 1
        }
    }

    /// The owner in another cluster whose layer says least, since others of its manner have all its bytes. If a new layer
    /// comes after that one, nothing is lost.
    fn spare_owner(&self, new: &Layer, address: u64, viewer: &Viewer<'_>) -> Option<Owner> {
        let alike = self
            .layers
            .iter()
            .filter(|layer| layer.owner.manner == new.owner.manner);
        let (mut once, mut twice) = (new.bytes, 0);
        for layer in alike.clone() {
            twice |= once & layer.bytes;
            once |= layer.bytes;
        }
        let mut spares = alike
            .filter(|layer| layer.owner.cluster != new.owner.cluster && layer.bytes & !twice == 0);
        let is_ordered =
            |layer: &&Layer| layer.latest <= horizon(&layer.owner, &new.owner, address, viewer);
        let spare = spares
            .clone()
            .find(is_ordered)
            .or_else(|| spares.next_back());
        spare.map(|layer| layer.owner)
    }
}
