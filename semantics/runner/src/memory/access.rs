//! Reads and writes, by all the lanes of a warp or of a run of bytes.

use super::marks::Mode;
use super::region::Found;
use super::space::{Location, Space};
use super::view::{Access, Memory};
use crate::registers::{LANES, Lanes};
use crate::stop::Outcome;

impl Memory<'_> {
    #[inline]
    fn find_aligned(&self, access: Access, address: u64) -> Outcome<Found> {
        match self.find(access, address) {
            Some(found) if address & (access.align as u64 - 1) == 0 => Ok(found),
            _ => Err(self.explain(access, address)),
        }
    }

    /// Checks an access, and returns its generic address.
    pub fn check(&self, access: Access, address: u64) -> Outcome<u64> {
        self.find_aligned(access, address)?;
        Ok(access.space.to_generic(address, self.rank))
    }

    /// Whether any lane's address is in global memory.
    pub fn reaches_global(&self, space: Space, addresses: &[u64; LANES], lanes: Lanes) -> bool {
        let is_global = |lane: usize| matches!(Location::of(addresses[lane]), Location::Global(_));
        space == Space::Global || space == Space::Generic && lanes.iter().any(is_global)
    }

    /// Reads `SIZE` aligned bytes for each of some lanes.
    #[inline(never)]
    pub fn gather<const SIZE: usize>(
        &self,
        space: Space,
        addresses: &[u64; LANES],
        mut lanes: Lanes,
        values: &mut [[u8; SIZE]; LANES],
    ) -> Outcome {
        let all = lanes;
        while !lanes.is_empty() {
            let (mut lane, access) = (lanes.first(), Access::read(space, SIZE));
            let found = self.find_aligned(access, addresses[lane]);
            let region = self.region(found.map_err(|it| it.in_lane(lane))?, addresses[lane]);
            if lanes == Lanes::ALL && region.lane_stride == 0 {
                let (range, start) = region.aligned(SIZE);
                lanes =
                    gather_in_order(region.bytes[range].as_chunks().0, start, addresses, values);
                continue;
            }
            while let Some(place) = region.place(addresses[lane], SIZE, lane) {
                values[lane].copy_from_slice(&region.bytes[place..place + SIZE]);
                lanes = lanes.without_first();
                if lanes.is_empty() {
                    break;
                }
                lane = lanes.first();
            }
        }
        if self.probe.mode != Mode::Plain {
            self.inspect_all(space, addresses, all, values);
        }
        Ok(())
    }

    /// Writes `SIZE` aligned bytes for each of some lanes, in the order of the lanes.
    #[inline(never)]
    pub fn scatter<const SIZE: usize>(
        &mut self,
        space: Space,
        addresses: &[u64; LANES],
        mut lanes: Lanes,
        values: &[[u8; SIZE]; LANES],
    ) -> Outcome {
        if lanes == Lanes::ALL
            && self.probe.mode != Mode::Capturing
            && let Ok(found @ (Found::Global(..) | Found::Shared(..))) =
                self.find_aligned(Access::write(space, SIZE), addresses[0])
        {
            let (region, mut marks) = self.region_mut(found, addresses[0]);
            let ((range, start), mut differs) = (region.aligned(SIZE), false);
            let skipped = range.start;
            let slots = region.bytes[range].as_chunks_mut().0;
            lanes = Lanes::NONE;
            for (lane, value) in values.iter().enumerate() {
                let index = slot_of::<SIZE>(addresses[lane], start);
                let Some(slot) = slots.get_mut(index) else {
                    lanes = Lanes(u32::MAX << lane);
                    break;
                };
                differs |= slot != value;
                *slot = *value;
                marks.set(skipped + index * SIZE, SIZE);
            }
            self.has_changed |= differs;
        }
        self.update(space, addresses, lanes, |lane, _| values[lane])
    }

    /// Lets each of some lanes change `SIZE` aligned bytes, in the order of the lanes.
    #[inline(never)]
    pub fn update<const SIZE: usize>(
        &mut self,
        space: Space,
        addresses: &[u64; LANES],
        mut lanes: Lanes,
        mut new_value: impl FnMut(usize, [u8; SIZE]) -> [u8; SIZE],
    ) -> Outcome {
        if self.probe.mode == Mode::Capturing {
            for lane in lanes.iter() {
                self.capture(space, addresses[lane], lane, &new_value(lane, [0; SIZE]));
            }
            return Ok(());
        }
        while !lanes.is_empty() {
            let (mut lane, access) = (lanes.first(), Access::write(space, SIZE));
            let found = self.find_aligned(access, addresses[lane]);
            let found = found.map_err(|it| it.in_lane(lane))?;
            let (region, mut marks) = self.region_mut(found, addresses[lane]);
            let mut differs = false;
            while let Some(place) = region.place(addresses[lane], SIZE, lane) {
                let bytes = &mut region.bytes[place..place + SIZE];
                let mut old = [0; SIZE];
                old.copy_from_slice(bytes);
                let new = new_value(lane, old);
                differs |= old != new;
                bytes.copy_from_slice(&new);
                marks.set(place, SIZE);
                lanes = lanes.without_first();
                if lanes.is_empty() {
                    break;
                }
                lane = lanes.first();
            }
            self.has_changed |= differs && !matches!(found, Found::Local(..));
        }
        Ok(())
    }

    /// Reads one access of at most 256 bytes that is aligned to its size, as lane 0.
    #[inline]
    pub fn read_whole(&self, access: Access, address: u64, into: &mut [u8]) -> Outcome {
        let region = self.region(self.find_aligned(access, address)?, address);
        into.copy_from_slice(&region.bytes[region.rest(address, 0)][..into.len()]);
        if self.probe.mode != Mode::Plain {
            self.inspect(access.space, address, 0, into);
        }
        Ok(())
    }

    /// Reads a run of bytes with any alignment. The lane matters only in local memory.
    pub fn read(
        &self,
        space: Space,
        mut address: u64,
        lane: usize,
        mut into: &mut [u8],
    ) -> Outcome {
        while !into.is_empty() {
            let access = Access::read(space, into.len()).aligned_to(1);
            let region = self.region(self.find_aligned(access, address)?, address);
            let rest = &region.bytes[region.rest(address, lane)];
            let (part, later) = into.split_at_mut(rest.len().min(into.len()));
            part.copy_from_slice(&rest[..part.len()]);
            if self.probe.mode != Mode::Plain {
                self.inspect(space, address, lane, part);
            }
            address += part.len() as u64;
            into = later;
        }
        Ok(())
    }

    /// Writes a run of bytes with any alignment. The lane matters only in local memory.
    pub fn write(
        &mut self,
        space: Space,
        mut address: u64,
        lane: usize,
        mut from: &[u8],
    ) -> Outcome {
        if self.probe.mode == Mode::Capturing {
            self.capture(space, address, lane, from);
            return Ok(());
        }
        self.has_changed = true;
        while !from.is_empty() {
            let access = Access::write(space, from.len()).aligned_to(1);
            let (region, mut marks) = self.region_mut(self.find_aligned(access, address)?, address);
            let rest = region.rest(address, lane);
            let (part, later) = from.split_at(rest.len().min(from.len()));
            marks.set(rest.start, part.len());
            region.bytes[rest][..part.len()].copy_from_slice(part);
            address += part.len() as u64;
            from = later;
        }
        Ok(())
    }
}

/// The number of an access among those of its size from `start` on. It is far too large for a misaligned address.
#[inline(always)]
fn slot_of<const SIZE: usize>(address: u64, start: u64) -> usize {
    address.wrapping_sub(start).rotate_right(SIZE.ilog2()) as usize
}

/// Reads for one lane after another while they are among the slots, and returns the lanes that are left.
#[inline(always)]
fn gather_in_order<const SIZE: usize>(
    slots: &[[u8; SIZE]],
    start: u64,
    addresses: &[u64; LANES],
    values: &mut [[u8; SIZE]; LANES],
) -> Lanes {
    for (lane, value) in values.iter_mut().enumerate() {
        match slots.get(slot_of::<SIZE>(addresses[lane], start)) {
            Some(slot) => *value = *slot,
            None => return Lanes(u32::MAX << lane),
        }
    }
    Lanes::NONE
}
