//! Finds the mbarrier at an address.

use super::marks::DEFINED;
use super::space::{Location, RANK_SHIFT, Space, WITHIN_BLOCK};
use super::view::{Access, Memory};
use crate::fault::FaultKind;
use crate::state::mbarrier::Mbarrier;
use crate::stop::{Outcome, Stop};

const MBARRIER_BYTES: usize = 8;

impl Memory<'_> {
    /// Checks that an mbarrier can be at an address, and returns the generic one.
    pub fn mbarrier_address(&self, space: Space, address: u64) -> Outcome<u64> {
        let generic = self.check(Access::write(space, MBARRIER_BYTES), address)?;
        if Space::Cluster.contains(generic, self.rank) {
            return Ok(generic);
        }
        let place = self.name(generic);
        let message = format!("an mbarrier must be in shared memory, and this one is at {place}");
        Err(Stop::fault(FaultKind::OutOfBounds, message))
    }

    /// The mbarrier at a generic address, if one has been initialised there.
    pub fn mbarrier(&self, generic: u64) -> Option<&Mbarrier> {
        match Location::of(generic) {
            Location::Shared { rank, offset } => {
                let mbarrier = self.blocks.get(rank)?.mbarriers.get(&offset);
                mbarrier.filter(|it| it.is_initialized)
            }
            _ => None,
        }
    }

    /// The mbarrier at a generic address that has been checked, in order to change it.
    pub fn mbarrier_mut(&mut self, generic: u64) -> &mut Mbarrier {
        let (rank, offset) = (
            (generic as u32 >> RANK_SHIFT) as usize,
            generic as u32 & WITHIN_BLOCK,
        );
        self.has_changed = true;
        self.set_marks(generic, 0, MBARRIER_BYTES, DEFINED);
        self.blocks[rank].mbarriers.entry(offset).or_default()
    }
}
