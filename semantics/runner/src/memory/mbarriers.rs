//! Finds the mbarrier at an address.

use super::marks::DEFINED;
use super::space::{Location, Space};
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
            Location::Shared { rank, offset } => self.blocks.get(rank)?.mbarriers.get(&offset),
            _ => None,
        }
    }

    /// Initialises or invalidates the mbarrier at an address that has been checked.
    pub fn set_mbarrier(&mut self, generic: u64, mbarrier: Option<Mbarrier>) {
        if let Location::Shared { rank, offset } = Location::of(generic) {
            let mbarriers = &mut self.blocks[rank].mbarriers;
            match mbarrier {
                Some(mbarrier) => mbarriers.insert(offset, mbarrier),
                None => mbarriers.remove(&offset),
            };
            self.has_changed = true;
            self.set_marks(generic, 0, MBARRIER_BYTES, DEFINED);
        }
    }

    /// The mbarrier at a generic address, in order to change it.
    pub fn mbarrier_mut(&mut self, generic: u64) -> Outcome<&mut Mbarrier> {
        let place = match (self.mbarrier(generic), Location::of(generic)) {
            (Some(_), Location::Shared { rank, offset }) => (rank, offset),
            _ => {
                let place = self.name(generic);
                return Err(Stop::illegal(format!(
                    "the mbarrier at {place} is used before `mbarrier.init`; a barrier after the init would order the two"
                )));
            }
        };
        self.has_changed = true;
        let mbarrier = self.blocks[place.0].mbarriers.get_mut(&place.1);
        Ok(mbarrier.expect("the mbarrier was just found"))
    }
}
