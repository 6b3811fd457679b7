//! Loads, stores and atomic operations.

use ptxgen_isa_model::ordering::{Action, Proxy};

use super::Observer;
use crate::hazards::shadow::{Footprint, LINE_BYTES, Line, Manner, Mark, Owner, Visit};
use crate::hazards::words::Wording;
use crate::memory::space::{Location, RANK_SHIFT, Space, WITHIN_BLOCK, is_read_only};
use crate::registers::{LANES, Lanes, per_lane};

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
        let rank = self.rank();
        let addresses = match space {
            Space::Generic | Space::Global => addresses,
            _ => &per_lane(|lane| space.to_generic(addresses[lane], rank)),
        };
        let (owner, mark) = (self.owner(action, size.ilog2() as u8), self.mark());
        self.visit_lanes(owner, mark, addresses, values);
        if self.effect.scope.is_some() {
            self.use_flags(action, addresses);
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
        owner.manner.scope = None;
        self.visit_range(owner, space.to_generic(address, self.rank()), bytes, values);
    }

    /// The first lane's copy has read a tensor map at a generic address.
    pub fn read_tensor_map(&mut self, address: u64, bytes: usize) {
        let mut owner = self.owner(Action::Read, SHIFT_OF_RANGES);
        (owner.manner.proxy, owner.manner.scope) = (Proxy::Tensormap, None);
        self.visit_range(owner, address, bytes, &[]);
    }

    fn visit_range(&mut self, owner: Owner, start: u64, bytes: usize, values: &[u8]) {
        let lanes = Lanes::only(self.lanes.first());
        let (mark, footprint) = (
            Mark {
                lanes,
                ..self.mark()
            },
            Footprint::Range(start, bytes),
        );
        self.visit(
            start,
            Visit {
                owner,
                mark,
                footprint,
                values,
            },
        );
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
                queue: None,
                shift,
            },
        }
    }

    /// The addresses are generic, and can be in several memories.
    #[inline(always)]
    pub(super) fn visit_lanes(
        &mut self,
        owner: Owner,
        mark: Mark,
        addresses: &[u64; LANES],
        values: &[u8],
    ) {
        let mut left = mark.lanes;
        while !left.is_empty() {
            let first = addresses[left.first()];
            // Addresses in one buffer can differ below bit 32, and those in one block below its rank.
            let shift = match Location::of(first) {
                Location::Shared { .. } => RANK_SHIFT,
                _ => u32::BITS,
            };
            let differences = addresses
                .iter()
                .fold(0, |all, address| all | address ^ first);
            let lanes = match differences >> shift {
                0 => left,
                _ => left.filter(|lane| (addresses[lane] ^ first) >> shift == 0),
            };
            let (mark, footprint) = (Mark { lanes, ..mark }, Footprint::EachLane(addresses));
            self.visit(
                first,
                Visit {
                    owner,
                    mark,
                    footprint,
                    values,
                },
            );
            left = left - lanes;
        }
    }

    /// The visit is wholly in the memory that `address` is in.
    pub(super) fn visit(&mut self, address: u64, visit: Visit<'_>) {
        let rank = match Location::of(address) {
            Location::Local(_) => return,
            Location::Global(_) if is_read_only(address) => return,
            Location::Global(_) => None,
            Location::Shared { rank, .. } => Some(rank),
        };
        self.own_warp().latest_access = Some((self.step, self.lanes));
        match rank {
            Some(rank) => self.visit_shared(rank, address, visit),
            None if !visit.owner.manner.writes && self.grid.never_writes(address) => {}
            None => {
                let detector = &mut *self.detector;
                for (lanes, viewer) in detector.warps[self.warp as usize]
                    .clock
                    .viewers(visit.mark.lanes)
                {
                    let mark = Mark {
                        lanes,
                        ..visit.mark
                    };
                    detector.log.add(&Visit { mark, ..visit }, &viewer);
                }
            }
        }
    }

    fn visit_shared(&mut self, rank: usize, address: u64, visit: Visit<'_>) {
        self.note_use_of_block(rank, address, &visit);
        let (detector, memory) = (&mut *self.detector, &*self.memory);
        let (lines, weight) = (&mut detector.blocks[rank].lines, &mut detector.weight);
        let wording = Wording {
            warps_in_block: self.grid.shape.warps_in_block(),
            name: &|address| memory.name(address),
        };
        for (lanes, viewer) in detector.warps[self.warp as usize]
            .clock
            .viewers(visit.mark.lanes)
        {
            let mark = Mark {
                lanes,
                ..visit.mark
            };
            let visit = Visit { mark, ..visit };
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
