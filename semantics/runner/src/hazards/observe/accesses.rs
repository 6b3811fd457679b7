//! Loads, stores and atomic operations.

use ptxgen_isa_model::ordering::Action;

use super::Observer;
use crate::hazards::shadow::{Footprint, LINE_BYTES, Line, Manner, Owner, Visit};
use crate::hazards::words::Wording;
use crate::memory::space::{Location, Space, WITHIN_BLOCK, is_read_only, is_shared};
use crate::registers::{LANES, per_lane};

/// A range has one mark for every so many bytes, as a logarithm.
pub(super) const SHIFT_OF_RANGES: u8 = 4;

impl Observer<'_, '_> {
    /// Each lane has accessed so many bytes. `values` has those of all 32 lanes for a write, and is otherwise empty.
    #[inline(never)]
    pub fn access(
        &mut self,
        action: Action,
        space: Space,
        addresses: &[u64; LANES],
        size: usize,
        values: &[u8],
    ) {
        if matches!(space, Space::Local | Space::Constant | Space::Parameter) {
            return;
        }
        let (owner, mark) = (self.owner(action, size.ilog2() as u8), self.mark());
        self.visit_lanes(space, Visit::of_lanes(owner, mark, values), addresses);
        if self.effect.scope.is_some() {
            self.use_flags(action, space, addresses);
        }
    }

    /// The first lane has accessed so many bytes from an address on. A write has its values.
    pub fn access_range(
        &mut self,
        action: Action,
        space: Space,
        address: u64,
        bytes: usize,
        values: &[u8],
    ) {
        let mut owner = self.owner(action, SHIFT_OF_RANGES);
        (owner.manner.scope, owner.manner.observes) = (None, false);
        let start = space.to_generic(address, self.rank());
        self.visit(Visit::of_range(owner, self.mark(), start, bytes, values));
    }

    /// The owner of an access that the step makes at once.
    pub(super) fn owner(&self, action: Action, shift: u8) -> Owner {
        Owner {
            cluster: self.cluster,
            timeline: self.warp,
            rank: self.rank() as u8,
            manner: Manner {
                writes: action != Action::Read,
                proxy: self.effect.proxy,
                scope: self.effect.scope,
                observes: action != Action::Write
                    && self.effect.scope.is_some()
                    && self.effect.observes
                    && self.effect.has_used_result,
                queue: None,
                shift,
            },
        }
    }

    /// Gives a visit the addresses of its lanes, which can be in several memories.
    #[inline(always)]
    pub(super) fn visit_lanes(&mut self, space: Space, visit: Visit<'_>, addresses: &[u64; LANES]) {
        let mut left = visit.mark.lanes;
        while !left.is_empty() {
            let first = addresses[left.first()];
            let generic = space.to_generic(first, self.rank());
            // Addresses in one buffer can differ in their lower halves, and those in one block below its rank.
            let within = if is_shared(generic) {
                WITHIN_BLOCK
            } else {
                u32::MAX
            };
            let is_near = |bits: u64| space == Space::Shared || bits & !u64::from(within) == 0;
            let mut lanes = left;
            if space != Space::Shared
                && !is_near(
                    addresses
                        .iter()
                        .fold(0, |all, address| all | address ^ first),
                )
            {
                lanes = left.filter(|lane| is_near(addresses[lane] ^ first));
            }
            let offsets = per_lane(|lane| addresses[lane] as u32 & within);
            let footprint = Footprint::EachLane(generic & !u64::from(within), &offsets);
            self.visit(Visit {
                footprint,
                ..visit.by(lanes)
            });
            left = left - lanes;
        }
    }

    /// The visit is wholly in one buffer, or in the shared memory of one block.
    #[inline(always)]
    pub(super) fn visit(&mut self, visit: Visit<'_>) {
        let address = visit.first_address();
        let rank = match Location::of(address) {
            Location::Local(_) => return,
            Location::Global(_) if is_read_only(address) => return,
            Location::Global(_) => None,
            Location::Shared { rank, .. } => Some(rank),
        };
        self.own_warp().latest_access = Some((self.step, self.lanes));
        self.clock().note_access(visit.mark.lanes);
        match rank {
            Some(rank) => self.visit_shared(rank, &visit),
            None if !visit.owner.manner.writes && self.grid.never_writes(address) => {}
            None => self.visit_global(&visit),
        }
    }

    fn visit_global(&mut self, visit: &Visit<'_>) {
        let detector = &mut *self.detector;
        for (lanes, viewer) in detector.warps[self.warp as usize]
            .clock
            .viewers(visit.mark.lanes)
        {
            detector.log.add(&visit.by(lanes), &viewer);
        }
    }

    fn visit_shared(&mut self, rank: usize, visit: &Visit<'_>) {
        self.note_use_of_block(rank, visit);
        let (detector, memory) = (&mut *self.detector, &*self.memory);
        let (lines, weight) = (&mut detector.blocks[rank].lines, &mut detector.weight);
        let wording = Wording {
            program: self.program,
            warps_in_block: self.grid.shape.warps_in_block(),
            name: &|address| memory.name(address),
        };
        for (lanes, viewer) in detector.warps[self.warp as usize]
            .clock
            .viewers(visit.mark.lanes)
        {
            let mut visit = visit.by(lanes);
            if let Some(offsets) = visit.scattered_offsets() {
                visit.mark.lanes = Line::add_scattered(lines, &visit, offsets);
                if visit.mark.lanes.is_empty() {
                    continue;
                }
            }
            let mut report = |conflict| wording.report(conflict, self.findings);
            visit.for_each_touch(|touch| {
                let index = (touch.line as u32 & WITHIN_BLOCK) as usize / LINE_BYTES;
                if index >= lines.len() {
                    *weight += (index + 1 - lines.len()) * size_of::<Line>();
                    lines.resize_with(index + 1, Line::default);
                }
                lines[index].touch(&visit, touch, &viewer, weight, &mut report);
            });
        }
    }
}
