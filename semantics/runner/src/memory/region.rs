//! Finds the buffer or the variable that an access is in.

use super::layout::{Extent, variable_before};
use super::marks::DEFINED;
use super::overlay::GlobalView;
use super::space::{Location, STACK_START, Space, is_read_only};
use super::view::{Access, Direction, Memory};

/// Bytes that lanes can access with no further search: a variable, a buffer, or a line of a buffer.
pub(super) struct Region<Bytes> {
    /// The address of the first byte, in the space of the access.
    pub start: u64,
    pub length: usize,
    /// Where each lane's bytes start after the last lane's. This is 0 unless each lane has its own.
    pub lane_stride: usize,
    pub bytes: Bytes,
}

/// Says which bytes of a region have been written. Some regions have no marks.
pub(super) struct Marks<'m>(&'m mut [u8]);

impl Marks<'_> {
    #[inline(always)]
    pub fn set(&mut self, place: usize, size: usize) {
        if let Some(marks) = self.0.get_mut(place..place + size) {
            marks.fill(DEFINED);
        }
    }
}

/// Where a valid access is.
#[derive(Clone, Copy)]
pub(super) enum Found {
    /// So far into the allocation with this index.
    Global(usize, usize),
    Shared(usize, Extent, u32),
    Local(Extent, u32),
}

impl Memory<'_> {
    /// Gives `None` if the access is not wholly inside one buffer or variable that it may use.
    #[inline]
    pub(super) fn find(&self, access: Access, address: u64) -> Option<Found> {
        match Location::of(access.space.to_generic(address, self.rank)) {
            Location::Global(generic) => {
                let index = self.global.get().before(generic)?;
                let allocation = &self.global.get().allocations[index];
                let offset = (generic - allocation.start) as usize;
                let is_inside = offset.checked_add(access.bytes)? <= allocation.bytes.len();
                let is_allowed = access.direction == Direction::Read || !is_read_only(generic);
                (is_inside && is_allowed).then_some(Found::Global(index, offset))
            }
            _ if access.space == Space::Global => None,
            Location::Shared { rank, offset } => {
                let is_reachable =
                    rank == self.rank || access.space != Space::Shared && rank < self.blocks.len();
                let mut extent = self.dynamic_shared();
                if offset < extent.start {
                    extent = variable_before(&self.layout.shared.variables, offset)?.extent;
                }
                let is_valid = is_reachable && extent.holds(offset, access.bytes);
                is_valid.then_some(Found::Shared(rank, extent, offset))
            }
            Location::Local(address) => {
                let offset = address.checked_sub(STACK_START)?;
                let (_, extent) = self.local_variable_before(offset)?;
                let is_inside = extent.holds(offset, access.bytes);
                is_inside.then_some(Found::Local(extent, offset))
            }
        }
    }

    /// The name and the place in the stack of the last variable that starts at or before an offset.
    pub(super) fn local_variable_before(&self, offset: u32) -> Option<(&str, Extent)> {
        let count = self.frames.partition_point(|frame| frame.base <= offset);
        let frame = self.frames[..count].last()?;
        let layout = &self.layout.frames[frame.function];
        let start = frame.base + layout.bytes;
        if offset >= start && frame.top > start {
            let bytes = frame.top - start;
            return Some(("the memory from alloca", Extent { start, bytes }));
        }
        let variable = variable_before(&layout.variables, offset - frame.base)?;
        let start = frame.base + variable.extent.start;
        Some((
            &variable.name,
            Extent {
                start,
                ..variable.extent
            },
        ))
    }

    /// The region around an address that [`Self::find`] found.
    #[inline]
    pub(super) fn region(&self, found: Found, address: u64) -> Region<&[u8]> {
        match found {
            Found::Global(index, offset) => {
                let allocation = &self.global.get().allocations[index];
                let (first, bytes) = match &self.global {
                    GlobalView::Shared(_, overlay) => overlay.read(index, allocation, offset),
                    GlobalView::Exclusive(_) => (0, &allocation.bytes[..]),
                };
                Region::new(address, offset - first, bytes.len(), 0, bytes)
            }
            Found::Shared(rank, extent, offset) => {
                let bytes = &self.blocks[rank].shared[extent.start as usize..];
                Region::of_extent(address, extent, offset, 0, bytes)
            }
            Found::Local(extent, offset) => {
                let bytes = &self.stacks.bytes[extent.start as usize..];
                Region::of_extent(address, extent, offset, self.stacks.bytes_in_lane, bytes)
            }
        }
    }

    #[inline]
    pub(super) fn region_mut(
        &mut self,
        found: Found,
        address: u64,
    ) -> (Region<&mut [u8]>, Marks<'_>) {
        let marks: Option<&mut [u8]>;
        let region = match found {
            Found::Global(index, offset) => {
                let (first, bytes) = match &mut self.global {
                    GlobalView::Shared(global, overlay) => {
                        let (first, bytes, are_written) =
                            overlay.write(index, &global.allocations[index], offset);
                        marks = Some(are_written);
                        (first, bytes)
                    }
                    GlobalView::Exclusive(global) => {
                        let allocation = &mut global.allocations[index];
                        marks = Some(&mut allocation.marks);
                        (0, &mut allocation.bytes[..])
                    }
                };
                Region::new(address, offset - first, bytes.len(), 0, bytes)
            }
            Found::Shared(rank, extent, offset) => {
                let block = &mut self.blocks[rank];
                marks = block.marks.get_mut(extent.start as usize..);
                let bytes = &mut block.shared[extent.start as usize..];
                Region::of_extent(address, extent, offset, 0, bytes)
            }
            Found::Local(extent, offset) => {
                let stride = self.stacks.bytes_in_lane;
                let all_marks = self.stacks.marks.as_mut();
                marks = all_marks.and_then(|it| it.get_mut(extent.start as usize..));
                let bytes = &mut self.stacks.bytes[extent.start as usize..];
                Region::of_extent(address, extent, offset, stride, bytes)
            }
        };
        (region, Marks(marks.unwrap_or_default()))
    }
}

impl<Bytes> Region<Bytes> {
    /// `address` is `depth` bytes into the region.
    fn new(address: u64, depth: usize, length: usize, lane_stride: usize, bytes: Bytes) -> Self {
        Self {
            start: address.wrapping_sub(depth as u64),
            length,
            lane_stride,
            bytes,
        }
    }

    fn of_extent(address: u64, extent: Extent, offset: u32, stride: usize, bytes: Bytes) -> Self {
        let depth = (offset - extent.start) as usize;
        Self::new(address, depth, extent.bytes as usize, stride, bytes)
    }

    /// Where a lane's access starts among the bytes, if it is aligned and inside the region. The region is no shorter
    /// than the access.
    #[inline(always)]
    pub fn place(&self, address: u64, size: usize, lane: usize) -> Option<usize> {
        let depth = address.wrapping_sub(self.start);
        let is_valid = depth <= (self.length - size) as u64 && address & (size as u64 - 1) == 0;
        is_valid.then(|| depth as usize + lane * self.lane_stride)
    }

    /// The bytes of the region's aligned accesses of a size, and the address of the first. All lanes must share them.
    #[inline(always)]
    pub fn aligned(&self, size: usize) -> (std::ops::Range<usize>, u64) {
        let skipped = self.start.wrapping_neg() as usize % size;
        (
            skipped..self.length,
            self.start.wrapping_add(skipped as u64),
        )
    }

    /// Where a lane's bytes from an address in the region to its end lie among the bytes.
    pub fn rest(&self, address: u64, lane: usize) -> std::ops::Range<usize> {
        let first = lane * self.lane_stride;
        first + address.wrapping_sub(self.start) as usize..first + self.length
    }
}
