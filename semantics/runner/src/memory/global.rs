//! Global memory, with the constants and the kernel's parameters.

use std::collections::VecDeque;
use std::ops::Range;

use super::budget::Budget;
use super::layout::UNWRITTEN;
use super::space::{CONSTANT_WINDOW, FIRST_PARAMETER, PARAMETER_WINDOW, WITHIN_WINDOW};
use crate::error::Error;
use crate::gpu::HEAP_BYTES;
use crate::hazards::GridFlags;

/// Every allocation but a view starts at a multiple of this, as the driver's do.
pub(crate) const LEAST_ALIGNMENT: u64 = 256;
/// What a block of the heap takes beyond its size.
const HEAP_HEADER_BYTES: u64 = 16;

/// A fault can tell that so many of the latest freed buffers were freed.
const REMEMBERED_BUFFERS: usize = 1024;

/// Allocations lie far apart, so that an access outside one does not land in another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Area {
    Variables,
    Buffers,
    Heap,
    Parameters,
    Constants,
}

impl Area {
    fn addresses(self) -> Range<u64> {
        let window = |start: u64| start + u64::from(FIRST_PARAMETER)..start + WITHIN_WINDOW;
        match self {
            Self::Variables => 0x0800_0000_0000..0x0f00_0000_0000,
            Self::Buffers => 0x1000_0000_0000..0x6000_0000_0000,
            Self::Heap => 0x7000_0000_0000..0x7b00_0000_0000,
            Self::Parameters => window(PARAMETER_WINDOW),
            Self::Constants => window(CONSTANT_WINDOW),
        }
    }

    fn gap(self) -> u64 {
        match self {
            Self::Buffers => 1 << 32,
            Self::Variables => 1 << 20,
            Self::Heap | Self::Parameters | Self::Constants => 1 << 12,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Allocation {
    pub start: u64,
    pub name: Box<str>,
    pub bytes: Vec<u8>,
    /// A block of the heap stays in the list for a while after `free`, with no bytes.
    pub is_freed: bool,
    /// Which bytes have been written. Only a block of the heap has these.
    pub marks: Vec<u8>,
}

impl Allocation {
    fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }
}

#[derive(Debug)]
pub(crate) struct Global {
    /// The allocations are sorted by address.
    pub allocations: Vec<Allocation>,
    pub budget: Budget,
    /// What the running launch has printed. A GPU keeps that in global memory too.
    pub output: String,
    pub flags: GridFlags,
    /// The addresses of the latest buffers that the host has freed.
    freed_buffers: VecDeque<Range<u64>>,
    /// Where the search for the next buffer's place starts.
    next_buffer: u64,
    /// No address of the heap is used twice, so that a use after `free` is outside every block.
    heap_end: u64,
    heap_bytes: u64,
    freed_blocks: usize,
}

impl Global {
    pub fn new(limit: u64) -> Self {
        Self {
            allocations: Vec::new(),
            budget: Budget::new(limit),
            output: String::new(),
            flags: GridFlags::default(),
            freed_buffers: VecDeque::new(),
            next_buffer: Area::Buffers.addresses().start,
            heap_end: Area::Heap.addresses().start,
            heap_bytes: 0,
            freed_blocks: 0,
        }
    }

    /// Adds an allocation, and returns its generic address. `contents` is called only if the limit allows the size.
    pub fn add(
        &mut self,
        area: Area,
        name: &str,
        size: u64,
        align: u64,
        contents: impl FnOnce() -> Vec<u8>,
    ) -> Result<u64, Error> {
        let start = self.free_address(area, size, align.max(LEAST_ALIGNMENT));
        match start {
            Some(start) if self.budget.take(size) => {
                let place = self.allocations.partition_point(|it| it.start < start);
                let (name, bytes) = (name.into(), contents());
                let marks = vec![0; if area == Area::Heap { bytes.len() } else { 0 }];
                self.allocations.insert(
                    place,
                    Allocation {
                        start,
                        name,
                        bytes,
                        is_freed: false,
                        marks,
                    },
                );
                if area == Area::Buffers {
                    self.next_buffer = start + size + area.gap();
                }
                Ok(start)
            }
            _ => Err(Error::MemoryLimit {
                what: format!("`{name}`, of {size} bytes,"),
                limit: self.budget.limit(),
            }),
        }
    }

    /// An address with room for an allocation. A freed buffer's address is used again only when the area is used up.
    fn free_address(&self, area: Area, size: u64, align: u64) -> Option<u64> {
        let first = area.addresses().start;
        let from = |lowest| self.first_hole(area, lowest, size, align);
        match area {
            Area::Heap => from(self.heap_end + area.gap()),
            Area::Buffers => from(self.next_buffer).or_else(|| from(first)),
            Area::Variables | Area::Parameters | Area::Constants => {
                let below = self
                    .allocations
                    .partition_point(|it| it.start < area.addresses().end);
                let last = self.allocations[..below]
                    .last()
                    .filter(|it| it.start >= first);
                from(last.map_or(first, |it| it.end() + area.gap()))
            }
        }
    }

    fn first_hole(&self, area: Area, lowest: u64, size: u64, align: u64) -> Option<u64> {
        let (end, gap) = (area.addresses().end, area.gap());
        let passed = self
            .allocations
            .partition_point(|it| it.end() + gap <= lowest);
        let mut start = lowest.checked_next_multiple_of(align)?;
        for next in self.allocations[passed..]
            .iter()
            .take_while(|it| it.start < end)
        {
            if start.saturating_add(size).saturating_add(gap) <= next.start {
                break;
            }
            start = (next.end() + gap).checked_next_multiple_of(align)?;
        }
        (start.saturating_add(size) <= end).then_some(start)
    }

    pub fn add_zeros(
        &mut self,
        area: Area,
        name: &str,
        size: u64,
        align: u64,
    ) -> Result<u64, Error> {
        self.add(area, name, size, align, || vec![0; size as usize])
    }

    /// Moves an allocation up by less than its alignment, into the gap after it. Returns the new address.
    pub fn skew(&mut self, start: u64, distance: u64) -> u64 {
        let moved = start + distance % LEAST_ALIGNMENT;
        if let Some(allocation) = self.allocation_mut(start) {
            allocation.start = moved;
        }
        moved
    }

    pub fn remove(&mut self, start: u64) -> Option<Vec<u8>> {
        let bytes = self.allocations.remove(self.index_of(start)?).bytes;
        self.budget.give_back(bytes.len() as u64);
        Some(bytes)
    }

    pub fn starting_at(&self, start: u64) -> Option<&[u8]> {
        Some(&self.allocations[self.index_of(start)?].bytes)
    }

    pub fn starting_at_mut(&mut self, start: u64) -> Option<&mut [u8]> {
        Some(&mut self.allocation_mut(start)?.bytes)
    }

    pub fn allocation_mut(&mut self, start: u64) -> Option<&mut Allocation> {
        let index = self.index_of(start)?;
        Some(&mut self.allocations[index])
    }

    pub fn has_heap(&self) -> bool {
        self.heap_bytes > 0
    }

    /// The addresses of each buffer, in order.
    pub fn buffers(&self) -> impl Iterator<Item = Range<u64>> {
        let all = self.allocations.iter().map(|it| it.start..it.end());
        all.filter(|it| Area::Buffers.addresses().contains(&it.start))
    }

    fn index_of(&self, start: u64) -> Option<usize> {
        let index = self.before(start)?;
        let allocation = &self.allocations[index];
        (allocation.start == start && !allocation.is_freed).then_some(index)
    }

    /// The index of the last allocation that starts at or before an address.
    #[inline]
    pub fn before(&self, address: u64) -> Option<usize> {
        self.allocations
            .partition_point(|it| it.start <= address)
            .checked_sub(1)
    }

    /// Removes a buffer of the host's, and remembers where it lay.
    pub fn free_buffer(&mut self, start: u64) -> Option<Vec<u8>> {
        let bytes = self.remove(start)?;
        self.freed_buffers.truncate(REMEMBERED_BUFFERS - 1);
        self.freed_buffers
            .push_front(start..start + bytes.len() as u64);
        Some(bytes)
    }

    pub fn forget_freed_buffers(&mut self) {
        self.next_buffer = Area::Buffers.addresses().start;
        self.freed_buffers.clear();
    }

    pub fn is_in_freed_buffer(&self, address: u64) -> bool {
        self.freed_buffers.iter().any(|it| it.contains(&address))
    }

    /// The allocation that a wrong address was probably meant to be in.
    pub fn near(&self, address: u64) -> Option<&Allocation> {
        let distance = |it: &&Allocation| {
            it.start
                .saturating_sub(address)
                .max(address.saturating_sub(it.end()))
        };
        let neighbours = self
            .allocations
            .iter()
            .skip(self.before(address).unwrap_or(0))
            .take(2);
        let nearest = neighbours.min_by_key(distance)?;
        let reach = if is_in_heap(address) {
            Area::Heap.gap() / 2
        } else if self.is_in_freed_buffer(address) {
            // A new buffer may have taken the place.
            1
        } else {
            1 << 36
        };
        (distance(&nearest) < reach && !nearest.is_freed).then_some(nearest)
    }

    /// Gives 0 if the heap is full, as `malloc` does.
    pub fn malloc(&mut self, size: u64, align: u64) -> Result<u64, Error> {
        let taken = size.saturating_add(HEAP_HEADER_BYTES);
        if taken.max(align) > HEAP_BYTES - self.heap_bytes {
            return Ok(0);
        }
        let contents = || vec![UNWRITTEN; size as usize];
        let start = self.add(Area::Heap, "a block from malloc", size, align, contents)?;
        self.heap_end = start + size;
        self.heap_bytes += taken;
        Ok(start)
    }

    /// Says whether the address was that of a block from [`Self::malloc`].
    pub fn free(&mut self, start: u64) -> bool {
        let (true, Some(index)) = (is_in_heap(start), self.index_of(start)) else {
            return false;
        };
        let block = &mut self.allocations[index];
        let size = std::mem::take(&mut block.bytes).len() as u64;
        (block.is_freed, block.marks) = (true, Vec::new());
        self.budget.give_back(size);
        self.heap_bytes -= size + HEAP_HEADER_BYTES;
        self.freed_blocks += 1;
        if 2 * self.freed_blocks > self.allocations.len() {
            self.allocations.retain(|it| !it.is_freed);
            self.freed_blocks = 0;
        }
        true
    }
}

pub(crate) fn is_in_heap(address: u64) -> bool {
    Area::Heap.addresses().contains(&address)
}
