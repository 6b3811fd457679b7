//! Tensor maps that the kernel itself has written. A fence acquires one map, and no other.

use ptxgen_isa_model::ordering::{Action, Proxy};

use super::Observer;
use super::accesses::SHIFT_OF_RANGES;
use crate::hazards::order::{Knowledge, Plane, Viewer};
use crate::hazards::shadow::{Mark, Visit};
use crate::memory::space::is_read_only;

#[derive(Debug, Default)]
pub(crate) struct AcquiredMap {
    /// The first fence of each warp.
    fences: Vec<Mark>,
    /// What the fences have acquired.
    knowledge: Knowledge,
}

impl Observer<'_, '_> {
    /// The lanes acquire the map at a generic address.
    pub fn acquire_map(&mut self, address: u64) {
        let (mark, detector) = (self.mark(), &mut *self.detector);
        let map = detector.maps.entry(address).or_default();
        detector.warps[self.warp as usize]
            .clock
            .tell(self.lanes, &mut map.knowledge);
        map.knowledge
            .promote(Plane::MapReleased, &[Plane::MapAcquired]);
        match map.fences.iter_mut().find(|it| it.warp == mark.warp) {
            Some(first) => first.lanes = first.lanes | mark.lanes,
            None => map.fences.push(mark),
        }
    }

    /// One lane's copy has read the map at a generic address.
    pub fn read_map(&mut self, address: u64, bytes: usize) {
        if is_read_only(address) || self.grid.never_writes(address) {
            return;
        }
        let mut owner = self.owner(Action::Read, SHIFT_OF_RANGES);
        (owner.manner.proxy, owner.manner.scope) = (Proxy::Tensormap, None);
        owner.manner.observes = false;
        let visit = Visit::of_range(owner, self.mark(), address, bytes, &[]);
        let is_known = |fence: &Mark| self.unaware_of(*fence, Plane::Happened).is_empty();
        let map = self
            .detector
            .maps
            .get(&address)
            .filter(|it| it.fences.iter().any(is_known));
        let mut knowledge = map.map(|it| it.knowledge.clone()).unwrap_or_default();
        let detector = &mut *self.detector;
        for (_, viewer) in detector.warps[self.warp as usize].clock.viewers(self.lanes) {
            knowledge.join(viewer.knowledge);
            detector.log.add(
                &visit,
                &Viewer {
                    knowledge: &knowledge,
                    is_whole_warp: false,
                    ..viewer
                },
            );
        }
    }
}
